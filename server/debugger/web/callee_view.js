// All that a domain says of one task, tree or action, and who calls it.
import {titleOf} from './card.js';
import {button, byId, element, fill} from './dom.js';
import {kindOf, signatureOf} from './domain.js';

/** @typedef {import('./domain.js').Callee} Callee */

const MAX_CALLERS = 60;

/** @param {import('./messages').Clause[]} clauses */
function clauseList(clauses) {
  return element('dl', '', clauses.flatMap(
      ({key, text}) => [element('dt', '', key), element('dd', '', text)]));
}

/**
 * @param {Callee} callee
 * @param {object} actions
 * @param {(callee: Callee) => void} actions.focus
 * @param {(callee: Callee) => void} actions.plan
 * @param {(location: string) => void} actions.showSource
 * @param {() => void} actions.close
 */
export function showCallee(callee, {focus, plan, showSource, close}) {
  const branches = callee.branches.map((branch) => {
    const calls = ['do', 'on_abort'].flatMap((key) => {
      const own = branch.subtasks.filter(({onAbort}) => onAbort === (key === 'on_abort'));
      return own.length === 0 ? [] : [{key, text: own.map(({text}) => text).join(', ')}];
    });
    const view = element('div', 'branch',
        button('link', titleOf(branch), () => showSource(branch.location), branch.location),
        clauseList([...branch.clauses, ...calls]));
    view.style.setProperty('--depth', String(branch.depth));
    return view;
  });
  const callers = callee.callers.slice(0, MAX_CALLERS)
      .map((caller) => button(`chip ${kindOf(caller)}`, caller.name, () => focus(caller)));
  const more = callee.callers.length - callers.length;

  fill(byId('callee'),
      element('div', 'toolbar', element('span', 'grow'),
          button('', 'Centre', () => focus(callee), 'Draw the network around it'),
          button('', 'Plan', () => plan(callee), 'Make it the request'),
          button('', 'Source', () => showSource(callee.location), callee.location),
          button('icon', '×', close, 'Close')),
      element('div', 'scroll padded',
          element('h2', '', kindOf(callee)), element('code', 'signature', signatureOf(callee)),
          clauseList(callee.clauses), branches,
          callers.length > 0 && element('p', '', element('span', 'dim', 'Called by '), callers,
              more > 0 && ` and ${more} more`)));
}
