// The answer to the form's request: the plan, or why there is none.
import {button, byId, element, fill} from './dom.js';
import {stepsView} from './steps.js';
import {count, outcomeBadge, rounded} from './wording.js';

/** @typedef {import('./messages').PlanReply} PlanReply */

const MAX_MISSING = 40;

/**
 * @param {PlanReply} plan
 * @param {number} picked The step whose state is shown, or -1.
 * @param {{pickStep: (position: number) => void, supplyMissing: () => void}} actions
 */
export function showAnswer(plan, picked, actions) {
  const {outcome, steps, total, tasksLeft, missing, message, explanation} = plan;
  const figures = [
    outcome === 'OUTCOME_FOUND' && count(steps.length, 'step'),
    total && `total ${rounded(total.value)}${total.provenBest ? '' : ', not proven best'}`,
    count(plan.searchSteps, 'search step'),
  ];
  const efforts = (explanation?.efforts ?? []).map(({task, share, expansions}) =>
    `${Math.round(100 * share)}% in ${task}, expanded ${count(expansions, 'time')}`);
  const summary = explanation?.summary.replace(/^(No plan|Out of budget)\. ?/, ''); // As the badge.
  const why = [message, summary, ...efforts].filter(Boolean).join('\n');
  const names = missing.slice(0, MAX_MISSING).map((fact) => fact.text).join(', ');

  fill(byId('answer'),
      element('div', 'row', outcomeBadge(outcome),
          element('span', 'dim', figures.filter(Boolean).join(' · '))),
      steps.length > 0 && stepsView(steps,
          {classOf: (i) => i === picked ? 'picked' : '', onPick: actions.pickStep}),
      tasksLeft.length > 0 &&
          element('p', '', 'Paused, with ', element('code', '', tasksLeft.join(', ')), ' left.'),
      why && element('pre', 'why', why),
      missing.length > 0 && element('p', 'row',
          element('code', 'grow', names, missing.length > MAX_MISSING && ', …'),
          button('', 'Give them values', actions.supplyMissing)));
}

/** @param {string} message */
export function showRefusal(message) {
  fill(byId('answer'), element('div', 'row', element('span', 'badge bad', 'Not planned')),
      element('pre', 'why', message));
}

/**
 * Moves the mark without drawing the steps again, which would lose their scrolling and focus.
 * @param {number} picked
 */
export function markStep(picked) {
  byId('answer').querySelectorAll('.step').forEach((step, i) => {
    if (step.classList.toggle('picked', i === picked)) step.scrollIntoView({block: 'nearest'});
  });
}
