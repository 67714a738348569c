// The control for one value, chosen by its type.
import {element, option} from './dom.js';
import {partsOf} from './entries.js';

const MAX_OPTIONS = 500;

/**
 * @typedef {object} Field
 * @property {string} label
 * @property {string} kind A `ValueKind`.
 * @property {string[]} choices For an enum or an object.
 * @property {string} value Empty for one that is not known.
 * @property {boolean} optional It may be left unknown.
 * @property {(value: string) => void} onInput
 */

/**
 * @param {Field} field
 * @returns {HTMLElement}
 */
export function valueInput(field) {
  const {kind, choices, optional} = field;
  if (kind === 'VALUE_KIND_VEC3') return vectorInput(field);
  if (kind === 'VALUE_KIND_PROBABILITY') return probabilityInput(field);
  if (kind === 'VALUE_KIND_BOOL') {
    return optional ? choiceInput({...field, choices: ['false', 'true']}) : checkbox(field);
  }
  const named = kind === 'VALUE_KIND_ENUM' || kind === 'VALUE_KIND_OBJECT';
  if (!named) return numberInput(field);
  return choices.length <= MAX_OPTIONS ? choiceInput(field) : textInput(field);
}

/** @param {Pick<Field, 'label' | 'value' | 'onInput'> & Partial<Field>} field */
export function textInput({label, value, optional, onInput}) {
  const placeholder = optional ? 'unknown' : '';
  const input = element('input', {ariaLabel: label, value, placeholder, spellcheck: false});
  input.oninput = () => onInput(input.value);
  return input;
}

/**
 * The arrow keys count up and down. The text goes to the server as typed, so that no large integer
 * is rounded and a mistake gets the same message as in a file.
 * @param {Field} field
 */
function numberInput(field) {
  const input = textInput(field);
  const unit = field.kind === 'VALUE_KIND_PROBABILITY' ? 0.05 : 1;
  input.className = 'number';
  input.onkeydown = (event) => {
    const direction = event.key === 'ArrowUp' ? 1 : event.key === 'ArrowDown' ? -1 : 0;
    const next = Number(input.value) + direction * unit * (event.shiftKey ? 10 : 1);
    if (direction === 0 || !(Math.abs(next) < 1e14)) return;
    event.preventDefault();
    input.value = String(Number(next.toPrecision(14)));
    field.onInput(input.value);
  };
  return input;
}

/** @param {Field} field */
function checkbox({label, value, onInput}) {
  const input = element('input', {type: 'checkbox', ariaLabel: label, checked: value === 'true'});
  input.oninput = () => onInput(String(input.checked));
  return input;
}

/** @param {Field} field */
function choiceInput({label, choices, value, optional, onInput}) {
  const select = element('select', {ariaLabel: label, value},
      optional && option('', 'unknown'), choices.map((choice) => option(choice)));
  if (select.selectedIndex < 0) select.selectedIndex = 0;
  select.onchange = () => onInput(select.value);
  return select;
}

/** @param {Field} field */
function probabilityInput(field) {
  const slider = element('input',
      {type: 'range', min: '0', max: '1', step: '0.01', value: field.value, tabIndex: -1});
  const number = numberInput({...field, onInput: (value) => field.onInput(slider.value = value)});
  slider.oninput = () => field.onInput(number.value = slider.value);
  return element('span', 'parts', slider, number);
}

/** @param {Field} field */
function vectorInput(field) {
  const parts = field.value.startsWith('vec3(') ? partsOf(field.value) : ['', '', ''];
  return element('span', 'parts', ['x', 'y', 'z'].map((axis, i) => numberInput({
    ...field,
    label: `${field.label}.${axis}`,
    value: parts[i],
    onInput: (value) => {
      parts[i] = value.trim();
      field.onInput(parts.some(Boolean) ? `vec3(${parts.map((p) => p || '0').join(', ')})` : '');
    },
  })));
}
