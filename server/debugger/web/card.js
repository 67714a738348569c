// One task, tree or action of the network, with the part that the plan takes marked.
import {button, element} from './dom.js';
import {kindOf, signatureOf} from './domain.js';
import {verdictOf} from './tree_view.js';

/** @typedef {import('./domain.js').Callee} Callee */
/** @typedef {import('./messages').Branch} Branch */

// What a search made of a domain's parts.
export class Marks {
  /** @param {import('./messages').PlanReply} [plan] */
  constructor(plan) {
    /** The names of callees, "task.method" for methods, and the places of tree nodes. */
    this.chosen = new Set([
      ...plan?.explanation?.chosenMethods ?? [],
      ...(plan?.explanation?.chosenMethods ?? []).map((name) => name.split('.')[0]),
      ...(plan?.steps ?? []).map((step) => step.action),
    ]);
    /** @type {Set<string>} */
    this.failed = new Set();
    /** @type {string[]} */
    const names = [];
    for (const attempt of plan?.explanation?.attempts ?? []) {
      const {depth, subject, text, location} = attempt;
      names[depth] = text.split(/[( ]/)[0];
      const owner = subject === 'SUBJECT_METHOD' ? `${names[depth - 1]}.` : '';
      const key = subject === 'SUBJECT_TREE_NODE' ? location : owner + names[depth];
      const verdict = verdictOf(attempt);
      if (verdict === 'chosen') this.chosen.add(key);
      if (verdict === 'rejected' || verdict === 'abandoned') this.failed.add(key);
    }
  }

  /**
   * @param {Callee} callee
   * @param {Branch} [branch]
   */
  of({name}, branch) {
    const key = !branch ? name : branch.name ? `${name}.${branch.name}` : branch.location;
    return this.chosen.has(key) ? 'chosen' : this.failed.has(key) ? 'failed' : '';
  }
}

/**
 * A method's name, or a tree node's form.
 * @param {Branch} branch
 */
export const titleOf = ({name, kind}) => name || kind.slice('BRANCH_KIND_'.length).toLowerCase();

/**
 * @typedef {object} Context
 * @property {Callee[]} callees By number.
 * @property {Set<Callee>} shown
 * @property {Marks} marks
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
      `card ${kindOf(callee)} ${marks.of(callee)} ${compact ? 'compact' : ''}`,
      button('head', title, () => onPick(callee), signatureOf(callee)));
  /** @type {{port: HTMLElement, target: Callee, taken: boolean}[]} */
  const calls = [];
  for (const branch of callee.branches) {
    const mark = marks.of(callee, branch);
    const row = element('div', `branch ${mark}`);
    const chips = branch.subtasks.map(({callee: number, text, onAbort}) => {
      const target = callees[number];
      if (!target) return element('span', 'chip', text);
      if (shown.has(target) && target !== callee) {
        calls.push({port: compact ? card : row, target, taken: mark === 'chosen' && !onAbort});
      }
      const sign = target === callee ? ' ↻' : shown.has(target) || target.isAction ? '' : ' +';
      return button(`chip ${kindOf(target)}`, `${onAbort ? 'on abort: ' : ''}${target.name}${sign}`,
          () => onPick(target), text);
    });
    if (compact) continue;
    const clauses = branch.clauses.map(({key, text}) => `${key} ${text}`);
    row.append(
        element('div', {className: 'clauses', title: clauses.join('\n')},
            element('b', '', titleOf(branch)), ' ', element('span', 'dim', clauses.join('; '))),
        ...chips);
    row.style.setProperty('--depth', String(branch.depth));
    card.append(row);
  }
  return {card, calls};
}
