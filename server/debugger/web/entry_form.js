// The rows of the form that edit entries: a variable, a table, or the goal.
import {button, element, fill, option} from './dom.js';
import {keyOf, nameOf} from './entries.js';
import {valueInput} from './value_input.js';

/** @typedef {import('./domain.js').Variable} Variable */
/** @typedef {import('./entries.js').Place} Place */
/** @typedef {import('./problem.js').Problem} Problem */

// A table with more entries than this lists only those that are set.
const MAX_LISTED = 36;
const MAX_ROWS = 200;
const COLLATOR = new Intl.Collator(undefined, {numeric: true});

export class EntryForm {
  /**
   * @param {Problem} problem
   * @param {() => void} onEdit
   */
  constructor(problem, onEdit) {
    this.problem = problem;
    this.onEdit = onEdit;
  }

  /**
   * @param {Variable} variable
   * @param {string} label
   * @param {string} value
   * @param {(value: string) => void} onInput
   */
  input({type, scope}, label, value, onInput) {
    const members = this.problem.membersOf(type);
    const choices = type.kind === 'VALUE_KIND_OBJECT' ? ['null', ...members] : members;
    const optional = scope === 'SCOPE_SENSED';
    return valueInput({label, kind: type.kind, choices, value, optional, onInput});
  }

  /**
   * One entry of the state. It stands out unless it has its default.
   * @param {Variable} variable
   * @param {string[]} keys
   * @param {() => void} [onChange]
   */
  row(variable, keys, onChange) {
    const place = {variable: variable.name, keys};
    const row = element('div', 'field');
    const given = () => this.problem.values.get(keyOf(place))?.value;
    /** @param {string} value */
    const set = (value) => {
      this.problem.set({...place, value});
      row.classList.toggle('set', given() !== undefined);
      if (onChange) onChange();
      this.onEdit();
    };
    const draw = () => {
      const value = given() ?? this.problem.domain.defaultOf(place);
      row.classList.toggle('set', given() !== undefined);
      fill(row,
          element('span', {title: `${nameOf(place)}: ${variable.type.name}`},
              keys.join(', ') || variable.name),
          this.input(variable, nameOf(place), value, set),
          button('icon reset', '↺', () => {
            set('');
            draw();
          }, 'Back to the default'));
    };
    draw();
    return row;
  }

  /**
   * @param {Variable} variable
   * @param {Map<string, boolean>} opened Whether the designer has opened or closed each table.
   */
  table(variable, opened) {
    const count = element('span', 'count');
    const given = () => this.placesOf(variable, this.problem.values);
    const recount = () => fill(count, given().length > 0 && `${given().length} set`);
    const types = variable.keys.map((key) => key.name).join(', ');
    const body = element('div', 'entries');
    const summary = element('summary', '',
        element('span', 'grow', variable.name, element('span', 'dim', `[${types}]`)), count);
    const table = element('details', {open: opened.get(variable.name) ?? given().length > 0},
        summary, body);
    const draw = () => table.open && fill(body, this.tableRows(variable, recount));
    summary.onclick = () => opened.set(variable.name, !table.open);
    table.ontoggle = () => body.hasChildNodes() || draw();
    recount();
    draw();
    return table;
  }

  /**
   * @param {Variable} variable
   * @param {import('./entries.js').Entries} entries
   */
  placesOf(variable, entries) {
    const own = Array.from(entries).filter(([, entry]) => entry.variable === variable.name);
    return this.problem.fitting(new Map(own));
  }

  /**
   * @param {Variable} variable
   * @param {() => void} onChange
   */
  tableRows(variable, onChange) {
    const members = variable.keys.map((key) => this.problem.membersOf(key));
    const lacking = variable.keys.find((key, i) => members[i].length === 0);
    if (lacking) return [element('p', 'dim', `There is no ${lacking.name}.`)];
    if (members.reduce((size, list) => size * list.length, 1) <= MAX_LISTED) {
      return combinations(members).map((keys) => this.row(variable, keys, onChange));
    }
    const listed = this.placesOf(variable,
        new Map([...this.problem.domain.defaults, ...this.problem.values]));
    listed.sort((a, b) => COLLATOR.compare(nameOf(a), nameOf(b)));
    const rows = element('div', '',
        listed.slice(0, MAX_ROWS).map(({keys}) => this.row(variable, keys, onChange)));
    const more = listed.length - MAX_ROWS;
    const shown = new Set(listed.slice(0, MAX_ROWS).map(keyOf));
    return [
      rows,
      more > 0 && element('p', 'dim', `${more} more are set. Pick one to edit it.`),
      this.keyPicker(variable, 'Edit', (place) => {
        if (!shown.has(keyOf(place))) rows.append(this.row(variable, place.keys, onChange));
        shown.add(keyOf(place));
      }),
    ];
  }

  /**
   * @param {Variable} variable
   * @param {string} verb
   * @param {(place: Place) => void} onPick
   */
  keyPicker(variable, verb, onPick) {
    const keys = variable.keys.map((key) => this.problem.sampleValue(key));
    const inputs = variable.keys.map((key, i) => valueInput({
      label: `${variable.name}: key ${i + 1}`,
      kind: key.kind,
      choices: this.problem.membersOf(key),
      value: keys[i],
      optional: false,
      onInput: (value) => keys[i] = value,
    }));
    return element('div', 'parts picker', inputs,
        button('', verb, () => onPick({variable: variable.name, keys: [...keys]})));
  }

  /** The values that must hold after the last step, and the means to add one. */
  goal() {
    const {domain, goal} = this.problem;
    const rows = element('div', '');
    /** @param {() => void} change */
    const edit = (change) => {
      change();
      draw();
      this.onEdit();
    };
    const draw = () => fill(rows, this.problem.fitting(goal).slice(0, MAX_ROWS).map((entry) => {
      const place = {variable: entry.variable, keys: entry.keys};
      const variable = /** @type {Variable} */ (domain.variables.get(place.variable));
      return element('div', 'field set', element('span', {title: nameOf(place)}, nameOf(place)),
          this.input(variable, `goal ${nameOf(place)}`, entry.value ?? 'null', (value) => {
            goal.set(keyOf(place), {...place, value});
            this.onEdit();
          }),
          button('icon reset', '×', () => edit(() => goal.delete(keyOf(place))), 'Remove'));
    }));
    /** @param {Place} place */
    const add = (place) =>
      edit(() => goal.set(keyOf(place), {...place, value: domain.defaultOf(place)}));

    const picker = element('div', '');
    const names = Array.from(domain.variables.values())
        .filter(({scope}) => scope !== 'SCOPE_SENSED').map(({name}) => option(name));
    const select = element('select', {ariaLabel: 'Add to the goal'},
        option('', 'Require a value after the plan…'), names);
    select.onchange = () => {
      const variable = domain.variables.get(select.value);
      const isTable = variable !== undefined && variable.keys.length > 0;
      fill(picker, isTable && this.keyPicker(variable, 'Add', add));
      if (!variable || isTable) return;
      add({variable: variable.name, keys: []});
      select.value = '';
    };
    draw();
    return [rows, element('div', 'parts picker', select), picker];
  }
}

/**
 * Every way to take one from each list. The last varies fastest.
 * @param {string[][]} lists
 * @returns {string[][]}
 */
function combinations([first, ...rest]) {
  if (!first) return [[]];
  return first.flatMap((head) => combinations(rest).map((tail) => [head, ...tail]));
}
