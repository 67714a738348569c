// The contract's enums and numbers in a designer's words.
import {element} from './dom.js';

/** @type {Record<string, [string, string]>} */
const OUTCOMES = {
  OUTCOME_UNSPECIFIED: ['Not planned yet', 'idle'],
  OUTCOME_FOUND: ['Plan found', 'good'],
  OUTCOME_KEPT: ['Plan kept', 'good'],
  OUTCOME_NO_PLAN: ['No plan', 'bad'],
  OUTCOME_NEEDS_FACTS: ['Needs facts', 'warn'],
  OUTCOME_BUDGET_EXHAUSTED: ['Out of budget', 'warn'],
  OUTCOME_ERROR: ['Evaluation error', 'bad'],
};

/**
 * Why a plan replaced the one before it.
 * @type {Record<string, string>}
 */
export const REASONS = {
  REASON_UNSPECIFIED: 'it had no plan',
  REASON_OUTDATED: 'the domain changed, or an object in the plan is gone',
  REASON_OTHER_TASKS: 'it was given other tasks',
  REASON_STEP_FAILED: 'a step failed',
  REASON_NO_LONGER_APPLIES: 'the old plan no longer applied',
  REASON_BETTER_CHOICE: 'a better choice came up',
  REASON_RESUMED: 'it resumed after a pause',
  REASON_REPEATED: 'it finished, and repeats its tasks',
  REASON_STALLED: 'the last search found no plan',
};

/** @param {string} outcome */
export function outcomeBadge(outcome) {
  const [text, tone] = OUTCOMES[outcome];
  return element('span', `badge ${tone}`, text);
}

/**
 * "1 step", "2,000 steps".
 * @param {import('./messages').Int64} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${Number(number).toLocaleString('en')} ${noun}${Number(number) === 1 ? '' : 's'}`;
}

/** @param {number} number */
export const rounded = (number) =>
  String(Number.isInteger(number) ? number : Number(number.toPrecision(5)));
