// What a search made of a domain's tasks, methods, tree nodes and actions.

/** @typedef {import('./domain.js').Callee} Callee */
/** @typedef {import('./messages').Attempt} Attempt */
/** @typedef {import('./messages').Branch} Branch */

/**
 * Each verdict's sign and meaning.
 * @type {Record<string, [string, string]>}
 */
export const VERDICTS = {
  chosen: ['✓', 'Part of the plan'],
  rejected: ['✕', 'Could not start'],
  untried: ['–', 'Not tried, as another ranked higher'],
  abandoned: ['↩', 'Started, and undone by a failure below or after it'],
  open: ['…', 'Under way when the search stopped'],
};

/** @param {Attempt} attempt */
export function verdictOf({verdict, reason}) {
  if (reason.startsWith('not tried, ')) return 'untried';
  return verdict.slice('VERDICT_'.length).toLowerCase();
}

/**
 * The line and the column of "file:line:column".
 * @param {string} location
 */
export const positionOf = (location) => location.split(':').slice(-2).map(Number);

/**
 * The part of the domain that each attempt is about. That of the goal is none.
 * @param {import('./domain.js').Domain} domain
 * @param {Attempt[]} attempts
 */
export function partsTried(domain, attempts) {
  /** @type {(Callee | undefined)[]} */
  const owners = [];
  return attempts.map(({depth, subject, text, location}) => {
    const name = text.split(/[( ]/)[0];
    const isCall = subject === 'SUBJECT_TASK' || subject === 'SUBJECT_ACTION';
    const owner = owners[depth] = isCall ? domain.byName.get(name) : owners[depth - 1];
    if (isCall || !owner) return owner;
    if (subject === 'SUBJECT_METHOD') return owner.branches.find((each) => each.name === name);
    // A rejected node's place is that of the condition inside it.
    const [line, column] = positionOf(location);
    return owner.branches.filter((node) => {
      const [nodeLine, nodeColumn] = positionOf(node.location);
      return node.kind === `BRANCH_KIND_${name.toUpperCase()}` &&
             (nodeLine < line || (nodeLine === line && nodeColumn <= column));
    }).pop();
  });
}

/** @typedef {Map<Callee | Branch | undefined, string>} Marks A verdict, or `chosen` if any is. */

/**
 * @param {import('./domain.js').Domain} domain
 * @param {import('./messages').PlanReply} plan
 * @returns {Marks}
 */
export function marksOf(domain, {explanation, steps}) {
  const attempts = explanation?.attempts ?? [];
  /** @type {Marks} */
  const marks = new Map();
  partsTried(domain, attempts).forEach((part, i) => {
    const verdict = verdictOf(attempts[i]);
    if (verdict !== 'untried' && marks.get(part) !== 'chosen') marks.set(part, verdict);
  });
  // These count even if their attempts were left out.
  for (const {action} of steps) marks.set(domain.byName.get(action), 'chosen');
  for (const [task, method] of (explanation?.chosenMethods ?? []).map((name) => name.split('.'))) {
    const owner = domain.byName.get(task);
    marks.set(owner, 'chosen').set(owner?.branches.find(({name}) => name === method), 'chosen');
  }
  return marks;
}
