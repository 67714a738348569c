// The state before a plan, or after one of its steps, with what that step changed on top.
import {button, byId, element, fill} from './dom.js';
import {entriesOf, keyOf, nameOf} from './entries.js';
import {count} from './wording.js';

/** @typedef {import('./messages').StateEntry} StateEntry */

const MAX_ROWS = 400;

/**
 * @param {StateEntry} entry
 * @param {string} className
 * @param {string} [before]
 */
function entryRow(entry, className, before) {
  const short = (/** @type {string} */ value) => value.replace(/^vec3(?=\()/, '');
  return element('div', `entry ${className}`, element('span', '', nameOf(entry)),
      element('span', 'value',
          before !== undefined && element('span', 'dim', `${short(before)} → `),
          short(entry.value)));
}

/**
 * @param {StateEntry[]} entries
 * @param {Set<string>} [changed] Their keys. They come first.
 */
export function entryRows(entries, changed = new Set()) {
  const [first, rest] = [true, false].map(
      (wanted) => entries.filter((entry) => changed.has(keyOf(entry)) === wanted));
  const rows = [...first, ...rest].slice(0, MAX_ROWS)
      .map((entry, i) => entryRow(entry, i < first.length ? 'changed' : ''));
  const more = entries.length - rows.length;
  return [...rows, more > 0 && element('p', 'dim', `And ${count(more, 'more value')}.`)];
}

/**
 * @param {import('./messages').Trace} trace
 * @param {number} picked A step's position, or -1 for the state before the plan.
 * @param {(position: number) => void} pickStep
 */
export function showState({plan, state, changes, truncated}, picked, pickStep) {
  const entries = entriesOf(state);
  /** @type {Set<string>} */
  const changed = new Set();
  for (const {step, entry} of changes) {
    if (step > picked) break;
    entries.set(keyOf(entry), entry);
    changed.add(keyOf(entry));
  }
  const own = changes.filter(({step}) => step === picked).slice(0, MAX_ROWS);
  const mover = (/** @type {string} */ sign, /** @type {number} */ to) => Object.assign(
      button('icon', sign, () => pickStep(to), to < picked ? 'Step before' : 'Next step'),
      {disabled: to < -1 || to >= plan.steps.length});
  const title = picked < 0 ? 'State at the start' : `State after step ${picked + 1}`;

  fill(byId('state'),
      element('div', 'toolbar', element('h2', 'grow', title),
          mover('‹', picked - 1), mover('›', picked + 1)),
      element('div', 'scroll padded',
          picked >= 0 && element('div', 'effects', element('code', '', plan.steps[picked].text),
              own.map(({entry, before}) => entryRow(entry, 'changed', before)),
              own.length === 0 && element('p', 'dim', 'Changes nothing.')),
          truncated && element('p', 'warn', 'The plan or its state is too large to show whole.'),
          entryRows(Array.from(entries.values()), changed),
          element('p', 'dim', 'Other entries of tables have their defaults.')));
}
