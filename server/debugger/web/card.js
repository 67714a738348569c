// One task, tree or action of the network, with the part that the plan takes marked.
import {button, element, fill} from './dom.js';
import {kindOf, signatureOf} from './domain.js';
import {VERDICTS} from './marks.js';

/** @typedef {import('./domain.js').Callee} Callee */
/** @typedef {import('./messages').Branch} Branch */

/**
 * A method's name, or a tree node's form.
 * @param {Branch} branch
 */
export const titleOf = ({name, kind}) => name || kind.slice('BRANCH_KIND_'.length).toLowerCase();

/**
 * @typedef {object} Context
 * @property {Callee[]} callees By number.
 * @property {Set<Callee>} shown
 * @property {import('./marks.js').Marks} marks
 * @property {boolean} compact Just the name.
 * @property {(callee: Callee) => void} onPick
 */

/**
 * Also returns each call of another card, and the element that makes it.
 * @param {Callee} callee
 * @param {Context} context
 */
export function cardOf(callee, {callees, shown, marks, compact, onPick}) {
  const title = compact || callee.isAction ? callee.name : signatureOf(callee);
  const card = element('div',
      `card ${kindOf(callee)} ${marks.get(callee) ?? ''} ${compact ? 'compact' : ''}`,
      button('head', title, () => onPick(callee), signatureOf(callee)));
  /** @type {{port: HTMLElement, target: Callee, taken: boolean}[]} */
  const calls = [];
  for (const branch of callee.branches) {
    const mark = marks.get(branch) ?? '';
    const row = element('div', `branch ${mark}`);
    const chips = branch.subtasks.map(({callee: number, text, onAbort}) => {
      const target = callees[number];
      if (!target) return element('span', 'chip', text);
      if (shown.has(target) && target !== callee) {
        calls.push({port: row, target, taken: mark === 'chosen' && !onAbort});
      }
      const sign = target === callee ? ' ↻' : shown.has(target) || target.isAction ? '' : ' +';
      return button(`chip ${kindOf(target)}`, `${onAbort ? 'on abort: ' : ''}${target.name}${sign}`,
          () => onPick(target), text);
    });
    if (compact) continue;
    const clauses = branch.clauses.map(({key, text}) => `${key} ${text}`);
    const when = branch.clauses.find(({key}) => key === 'when')?.text ?? clauses[0];
    row.title = clauses.join('\n');
    fill(row, element('b', '', titleOf(branch)),
        mark && element('span', {className: 'mark', title: VERDICTS[mark][1]}, VERDICTS[mark][0]),
        when ? element('div', 'clauses', when) : ' ', chips);
    row.style.setProperty('--depth', String(branch.depth));
    card.append(row);
  }
  return {card, calls};
}
