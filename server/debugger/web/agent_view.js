// One live agent: its goal, its plan and how far it has got, why it has that plan, and its state.
import {button, element} from './dom.js';
import {entryRows} from './state_view.js';
import {stepsView} from './steps.js';
import {REASONS, outcomeBadge} from './wording.js';

/** @typedef {import('./messages').Inspection} Inspection */

/** @param {import('./messages').AgentSummary} agent */
export function historyOf({plan, plannedAt, reason}) {
  if (Number(plan) === 0) return '';
  if (Number(plannedAt) === 0) return 'restored from an earlier stream';
  return `tick ${plannedAt}: ${REASONS[reason]}`;
}

/**
 * @param {Inspection} inspection
 * @param {number} position
 */
function stepClass({progress: {finished, next, early}, abortSteps}, position) {
  const bit = position - finished - 1;
  const done = position < finished || (bit >= 0 && (BigInt(early) >> BigInt(bit)) % BigInt(2) > 0);
  const current = next === 'STEP_STATE_FAILED' ? 'failed' : 'picked';
  const stage = done ? 'done' : position === finished ? current : '';
  return position < abortSteps ? `${stage} abort` : stage;
}

/**
 * @param {Inspection} inspection
 * @param {{design: () => void, save: () => void}} actions
 */
export function agentView(inspection, actions) {
  const {agent, steps, tasksLeft, progress, message, state, truncated} = inspection;
  /** @type {(label: string, action: () => void, title: string) => HTMLElement} */
  const tool = (label, action, title) =>
    Object.assign(button('', label, action, title), {disabled: truncated || !agent.tasks});
  const classOf = (/** @type {number} */ position) => stepClass(inspection, position);
  return [
    element('div', 'toolbar', element('h2', '', `Agent ${agent.id}`), outcomeBadge(agent.outcome),
        element('span', 'dim grow', agent.domain),
        tool('Open in Design', actions.design, 'Plan its tasks afresh from this state'),
        tool('Save as test…', actions.save, 'Its tasks and this state, with the plan made afresh')),
    element('div', 'scroll padded',
        element('h2', '', 'Goal'),
        element('p', '', element('code', '', agent.tasks || 'none'),
            progress.repeat && ', repeated'),
        element('h2', '', Number(agent.plan) === 0 ? 'No plan yet' : `Plan ${agent.plan}`),
        element('p', {id: 'replaced'}, historyOf(agent)),
        element('div', '', stepsView(steps, {classOf, inOrder: true})),
        element('p', '', tasksLeft.length > 0 && `Then, after a pause: ${tasksLeft.join(', ')}`),
        element('pre', 'why', message),
        element('h2', '', 'State and world'),
        element('p', 'warn', truncated && 'It is too large to show whole.'),
        element('div', 'columns', entryRows(state))),
  ];
}
