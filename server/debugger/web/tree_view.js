// What the search tried, as a tree: what it chose, what it rejected and why, and the scores.
import {button, byId, element, fill} from './dom.js';
import {VERDICTS, partsTried, positionOf, verdictOf} from './marks.js';
import {count, rounded} from './wording.js';

/** @typedef {import('./domain.js').Domain} Domain */
/**
 * `path` names it from one plan to the next, `step` is its position in the plan or -1, and
 * `condition` is what a tree's condition tests.
 * @typedef {import('./messages').Attempt &
 *     {path: string, step: number, condition: string, descendants: number}} Row
 */

// Beside a plan, an abandoned attempt with more below it than this starts closed.
const MAX_OPEN_ABANDONED = 8;

/**
 * @param {Domain} domain
 * @param {import('./messages').PlanReply} plan
 * @returns {Row[]}
 */
function rowsOf(domain, {explanation, steps}) {
  const attempts = explanation?.attempts ?? [];
  /** @type {Map<string, number>} */
  const repeats = new Map();
  const parts = partsTried(domain, attempts);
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
    let end = i + 1;
    while (attempts[end]?.depth > attempt.depth) ++end;
    const tests = attempt.subject === 'SUBJECT_TREE_NODE' && attempt.text === 'condition';
    const condition = tests && !attempt.reason ? parts[i]?.clauses[0]?.text ?? '' : '';
    return {...attempt, path, step, condition, descendants: end - i - 1};
  });
}

export class TreeView {
  /**
   * @param {object} actions
   * @param {(position: number) => void} actions.pickStep
   * @param {(location: string) => void} actions.showSource
   * @param {(name: string) => void} actions.showVariable
   */
  constructor(actions) {
    this.actions = actions;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {Domain | undefined} */
    this.domain = undefined;
    this.omitted = 0;
    this.found = false;
    this.picked = -1;
    /** @type {Map<string, boolean>} Whether the designer has opened or closed a row. */
    this.opened = new Map();
    this.onlyPlan = element('input', {type: 'checkbox', oninput: () => this.draw()});
    this.list = element('div', 'scroll attempts');
    const legend = ['chosen', 'rejected', 'abandoned'].map((verdict) =>
      element('span', {className: verdict, title: VERDICTS[verdict][1]},
          element('span', 'mark', VERDICTS[verdict][0]), verdict));
    fill(byId('tree'),
        element('div', 'toolbar', element('span', 'legend dim grow', legend),
            element('label', '', this.onlyPlan, 'Only the plan')),
        this.list);
  }

  /**
   * @param {Domain} domain
   * @param {import('./messages').PlanReply} plan
   * @param {number} picked
   */
  show(domain, plan, picked) {
    this.domain = domain;
    this.rows = rowsOf(domain, plan);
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

  /** @param {Row} row */
  isOpen({path, verdict, descendants}) {
    const aside = this.found && verdict === 'VERDICT_ABANDONED';
    return this.opened.get(path) ?? (!aside || descendants <= MAX_OPEN_ABANDONED);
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

  /**
   * Each variable that the text names leads to its place in the form.
   * @param {string} text
   */
  linked(text) {
    return text.split(/([\p{L}_][\p{L}\d_-]*)/u).map((word) => this.domain?.variables.has(word) ?
      button('variable', word, () => this.actions.showVariable(word), `Edit ${word}`) : word);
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
        row.descendants === 0 ? element('span', 'fold') :
          button('icon fold', open ? '▾' : '▸', toggle, open ? 'Close' : 'Open'),
        element('span', {className: 'mark', title: VERDICTS[verdict][1]}, VERDICTS[verdict][0]),
        element('span', 'grow', name,
            row.scored && element('span', {className: 'score', title: String(row.score)},
                `score ${rounded(row.score)}`),
            row.condition && element('span', 'reason dim', this.linked(row.condition)),
            row.reason && element('span', 'reason',
                verdict === 'untried' ? 'not tried' : this.linked(row.reason))),
        location && button('link place', `line ${positionOf(location)[0]}`,
            () => this.actions.showSource(location), location));
    view.style.setProperty('--depth', String(row.depth));
    return view;
  }
}
