// What the search tried, as a tree: what it chose, what it rejected and why, and the scores.
import {button, byId, element, fill} from './dom.js';
import {count, rounded} from './wording.js';

/** @typedef {import('./messages').Attempt} Attempt */
/**
 * @typedef {Attempt & {path: string, step: number, hasChildren: boolean}} Row
 *     `path` names it from one plan to the next, and `step` is its position in the plan, or -1.
 */

/** @type {Record<string, [string, string]>} */
const MARKS = {
  chosen: ['✓', 'Part of the plan'],
  rejected: ['✕', 'Could not start'],
  untried: ['–', 'Not tried'],
  abandoned: ['↩', 'Started, and undone by a failure below or after it'],
  open: ['…', 'Under way when the search stopped'],
};

/** @param {Attempt} attempt */
export function verdictOf({verdict, reason}) {
  if (reason.startsWith('not tried, ')) return 'untried';
  return verdict.slice('VERDICT_'.length).toLowerCase();
}

/**
 * @param {import('./messages').PlanReply} plan
 * @returns {Row[]}
 */
function rowsOf({explanation, steps}) {
  const attempts = explanation?.attempts ?? [];
  /** @type {Map<string, number>} */
  const repeats = new Map();
  const paths = [''];
  let next = 0;
  return attempts.map((attempt, i) => {
    const place = `${paths[attempt.depth]}/${attempt.text}`;
    repeats.set(place, (repeats.get(place) ?? 0) + 1);
    const path = paths[attempt.depth + 1] = `${place}#${repeats.get(place)}`;
    let step = -1;
    if (attempt.subject === 'SUBJECT_ACTION' && attempt.verdict === 'VERDICT_CHOSEN') {
      step = steps.findIndex(({text}, at) => at >= next && text === attempt.text);
      next = Math.max(next, step + 1);
    }
    return {...attempt, path, step, hasChildren: attempts[i + 1]?.depth > attempt.depth};
  });
}

export class TreeView {
  /** @param {{pickStep: (position: number) => void, showSource: (at: string) => void}} actions */
  constructor(actions) {
    this.actions = actions;
    /** @type {Row[]} */
    this.rows = [];
    this.omitted = 0;
    this.found = false;
    this.picked = -1;
    /** @type {Map<string, boolean>} Whether the designer has opened or closed a row. */
    this.opened = new Map();
    this.onlyPlan = element('input', {type: 'checkbox', oninput: () => this.draw()});
    this.list = element('div', 'scroll attempts');
    const legend = ['chosen', 'rejected', 'abandoned'].map((verdict) =>
      element('span', {className: verdict, title: MARKS[verdict][1]},
          element('span', 'mark', MARKS[verdict][0]), verdict));
    fill(byId('tree'),
        element('div', 'toolbar', element('span', 'legend dim grow', legend),
            element('label', '', this.onlyPlan, 'Only the plan')),
        this.list);
  }

  /**
   * @param {import('./messages').PlanReply} plan
   * @param {number} picked
   */
  show(plan, picked) {
    this.rows = rowsOf(plan);
    this.omitted = Number(plan.explanation?.omitted ?? 0);
    this.found = plan.outcome === 'OUTCOME_FOUND';
    this.onlyPlan.disabled = !this.found;
    this.picked = picked;
    this.draw();
  }

  /** @param {number} picked */
  pick(picked) {
    this.picked = picked;
    this.draw();
    const row = this.list.querySelector('.picked');
    if (row) row.scrollIntoView({block: 'nearest'});
  }

  /**
   * Beside a plan, what was abandoned starts closed.
   * @param {Row} row
   */
  isOpen({path, verdict}) {
    return this.opened.get(path) ?? !(this.found && verdict === 'VERDICT_ABANDONED');
  }

  draw() {
    const onlyPlan = this.found && this.onlyPlan.checked;
    let hiddenBelow = Infinity;
    const shown = this.rows.filter((row) => {
      if (row.depth > hiddenBelow) return false;
      const wanted = !onlyPlan || row.verdict === 'VERDICT_CHOSEN';
      hiddenBelow = wanted && this.isOpen(row) ? Infinity : row.depth;
      return wanted;
    });
    const {scrollTop} = this.list;
    fill(this.list, shown.map((row) => this.rowView(row)), this.omitted > 0 &&
        element('p', 'dim padded', `The search made ${count(this.omitted, 'more attempt')}.`));
    this.list.scrollTop = scrollTop;
  }

  /** @param {Row} row */
  rowView(row) {
    const {path, step, text, location} = row;
    const verdict = verdictOf(row);
    const open = this.isOpen(row);
    const toggle = () => {
      this.opened.set(path, !open);
      this.draw();
    };
    const subject = row.subject.slice('SUBJECT_'.length).toLowerCase();
    const picked = step >= 0 && step === this.picked ? 'picked' : '';
    const name = step < 0 ? element('code', subject, text) :
      button('step', [element('b', '', String(step + 1)), element('code', '', text)],
          () => this.actions.pickStep(step), 'Show the state after this step');
    const view = element('div', `attempt ${verdict} ${picked}`,
        row.hasChildren ? button('icon fold', open ? '▾' : '▸', toggle, open ? 'Close' : 'Open') :
                          element('span', 'fold'),
        element('span', {className: 'mark', title: MARKS[verdict][1]}, MARKS[verdict][0]),
        element('span', 'grow', name,
            row.scored && element('span', {className: 'score', title: String(row.score)},
                `score ${rounded(row.score)}`),
            row.reason && element('span', 'reason', row.reason)),
        location && button('link place', `line ${location.split(':').slice(-2)[0]}`,
            () => this.actions.showSource(location), location));
    view.style.setProperty('--depth', String(row.depth));
    return view;
  }
}
