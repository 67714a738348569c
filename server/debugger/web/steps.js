// A plan's steps: in a row, or for a team in one lane for each agent.
import {button, element} from './dom.js';
import {count} from './wording.js';

/** @typedef {import('./messages').Step} Step */
/**
 * @typedef {object} Style
 * @property {(position: number) => string} classOf
 * @property {(position: number) => void} [onPick]
 * @property {boolean} [inOrder] It is not known which steps may run at once.
 */

const MAX_STEPS = 500;

/**
 * @param {Step[]} all
 * @param {Style} style
 */
export function stepsView(all, {classOf, onPick, inOrder}) {
  const steps = all.slice(0, MAX_STEPS);
  const chips = steps.map((step, i) => {
    const others = step.waitsFor.filter((earlier) => steps[earlier].agent !== step.agent);
    const after = others.map((earlier) => earlier + 1).join(', ');
    const content = [
      element('b', '', String(i + 1)),
      element('code', '', step.text),
      after && element('small', {title: `Waits for step ${after}`}, `after ${after}`),
    ];
    const className = `step ${classOf(i)}`;
    return onPick ? button(className, content, () => onPick(i), 'Show the state after this step') :
                    element('span', className, content);
  });
  const view = steps.some((step) => step.agent) ? lanes(steps, chips, Boolean(inOrder)) :
                                                  element('div', 'steps', chips);
  const more = all.length - steps.length;
  return [view, more > 0 && element('p', 'dim', `And ${count(more, 'more step')}.`)];
}

/**
 * Each step stands in the first column after all that it waits for.
 * @param {Step[]} steps
 * @param {HTMLElement[]} chips
 * @param {boolean} inOrder
 */
function lanes(steps, chips, inOrder) {
  /** @type {Map<string, {row: number, end: number}>} */
  const byAgent = new Map();
  /** @type {number[]} */
  const columns = [];
  steps.forEach(({agent, waitsFor}, i) => {
    const lane = byAgent.get(agent) ?? {row: byAgent.size + 1, end: 0};
    byAgent.set(agent, lane);
    lane.end = 1 + (inOrder ? i : Math.max(lane.end, ...waitsFor.map((at) => columns[at])));
    columns.push(lane.end);
    chips[i].style.gridArea = `${lane.row} / ${lane.end + 1}`;
  });
  const width = Math.max(...columns);
  const parts = Array.from(byAgent, ([agent, {row}]) => {
    const track = element('div', 'lane');
    const name = element('span', 'lane-name', agent || 'no one');
    track.style.gridArea = `${row} / 1 / auto / ${width + 3}`;
    name.style.gridArea = `${row} / 1`;
    return [track, name];
  });
  const grid = element('div', 'lanes', parts.flat(), chips);
  grid.style.gridTemplateColumns = `repeat(${width + 1}, max-content) 1fr`;
  return grid;
}
