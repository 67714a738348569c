// The form that edits a problem, made from the domain's types.
import {button, byId, element, fill, option} from './dom.js';
import {EntryForm} from './entry_form.js';
import {textInput} from './value_input.js';

/** @typedef {import('./domain.js').Variable} Variable */
/** @typedef {import('./problem.js').Problem} Problem */

const OBJECTIVES = ['first', 'cheapest', 'likeliest', 'best_utility', 'any'];
const SCOPES = [['SCOPE_STATE', 'State'], ['SCOPE_WORLD', 'World'], ['SCOPE_SENSED', 'Sensed']];
const MAX_VARIABLES = 300;
const FEW_VARIABLES = 12;

/** @type {Map<string, boolean>} */
const opened = new Map();
let filter = '';

/**
 * @param {Problem} problem
 * @param {() => void} onEdit
 */
export function showForm(problem, onEdit) {
  const form = byId('form');
  const {scrollTop} = form;
  const redraw = () => showForm(problem, onEdit);
  const values = element('div', '');
  const entries = new EntryForm(problem, onEdit);
  const drawValues = () => fill(values,
      variableSections(entries), element('h2', '', 'Goal'), entries.goal());
  const search = textInput({label: 'Find a variable', value: filter, onInput: (text) => {
    filter = text;
    drawValues();
  }});
  Object.assign(search, {type: 'search', placeholder: 'Find a variable'});
  const searchable = problem.domain.variables.size > FEW_VARIABLES;
  if (!searchable) filter = '';
  drawValues();

  const body = problem.hddl ? hddlEditor(problem, onEdit, redraw) : [
    ...objectFields(problem, () => {
      drawValues();
      onEdit();
    }),
    searchable && element('div', 'parts find', search),
    values,
  ];
  fill(form, element('h2', '', 'Request'), requestFields(problem, onEdit), body);
  form.scrollTop = scrollTop;
}

/**
 * Draws the form with the variable in view, and the cursor in it.
 * @param {Problem} problem
 * @param {() => void} onEdit
 * @param {string} name
 */
export function revealVariable(problem, onEdit, name) {
  const listed = Array.from(problem.domain.variables.keys()).indexOf(name) < MAX_VARIABLES;
  filter = listed ? '' : name;
  opened.set(name, true);
  showForm(problem, onEdit);
  const view = byId('form').querySelector(`[data-variable="${CSS.escape(name)}"]`);
  if (!view) return;
  view.scrollIntoView({block: 'center'});
  const input = view.querySelector('input:not([type=range]), select');
  if (input instanceof HTMLElement) input.focus();
  if (input instanceof HTMLInputElement) input.select();
}

/**
 * @param {string} label
 * @param {HTMLElement[]} controls
 */
function field(label, ...controls) {
  return element('label', 'field wide', element('span', {title: label}, label), controls);
}

/**
 * @param {Problem} problem
 * @param {() => void} onEdit
 */
function requestFields(problem, onEdit) {
  /** @type {(label: string, key: 'plan' | 'seed') => HTMLInputElement} */
  const input = (label, key) => textInput({label, value: problem[key], onInput: (text) => {
    problem[key] = text.trim();
    onEdit();
  }});
  const plan = input('Plan', 'plan');
  plan.setAttribute('list', 'task-calls');
  const calls = element('datalist', {id: 'task-calls'},
      problem.domain.tasks.map((task) => option(problem.sampleCall(task))));
  const seed = Object.assign(input('Seed', 'seed'), {placeholder: 'seed', className: 'number'});
  const objective = element('select', {ariaLabel: 'Objective', value: problem.objective},
      option('', 'default'), OBJECTIVES.map((name) => option(name)));
  objective.onchange = () => {
    problem.objective = objective.value;
    onEdit();
  };
  return [
    !problem.hddl && field('Plan', plan, calls),
    field('Objective', element('span', 'parts', objective, seed)),
  ];
}

/**
 * Ids are separated by commas, and one that holds a comma or a quote is in double quotes.
 * @param {Problem} problem
 * @param {() => void} onEdit
 */
function objectFields({domain, objects}, onEdit) {
  /** @param {string} id */
  const spell = (id) => /[,"]|^\s|\s$/.test(id) ? `"${id.replace(/"/g, '""')}"` : id;
  /** @param {string} text */
  const read = (text) => Array.from(text.matchAll(/"((?:[^"]|"")*)"|[^,\s][^,]*/g),
      ([whole, quoted]) => quoted === undefined ? whole.trim() : quoted.replace(/""/g, '"'));
  const fields = domain.objectTypes.map(({name}) => {
    const value = (objects.get(name) ?? []).map(spell).join(', ');
    const input = textInput({label: `Objects of ${name}`, value, onInput: (text) => {
      objects.set(name, read(text));
      onEdit();
    }});
    input.placeholder = domain.family(name).length > 1 ? 'only its subtypes' : 'ids, with commas';
    return field(name, input);
  });
  return fields.length === 0 ? [] : [element('h2', '', 'Objects'), ...fields];
}

/** @param {EntryForm} entries */
function variableSections(entries) {
  const wanted = filter.trim().toLowerCase();
  const found = Array.from(entries.problem.domain.variables.values())
      .filter(({name}) => name.toLowerCase().includes(wanted));
  const shown = found.slice(0, MAX_VARIABLES);
  const sections = SCOPES.flatMap(([scope, title]) => {
    const rows = shown.filter((variable) => variable.scope === scope).map((variable) => {
      const isTable = variable.keys.length > 0;
      const view = isTable ? entries.table(variable, opened) : entries.row(variable, []);
      view.dataset.variable = variable.name;
      return view;
    });
    return rows.length === 0 ? [] : [element('h2', '', title), ...rows];
  });
  const more = found.length - shown.length;
  return [...sections, more > 0 && element('p', 'dim', `${more} more. Find one by its name.`)];
}

/**
 * @param {Problem} problem
 * @param {() => void} onEdit
 * @param {() => void} redraw
 */
function hddlEditor(problem, onEdit, redraw) {
  const text = element('textarea',
      {ariaLabel: 'HDDL problem', value: problem.hddl, rows: 28, spellcheck: false});
  text.oninput = () => {
    problem.hddl = text.value;
    onEdit();
  };
  const leave = button('', 'Use the form instead', () => {
    problem.hddl = '';
    redraw();
    onEdit();
  });
  return [element('h2', '', 'HDDL problem'), text, leave];
}
