// The problem that the form edits. It keeps entries that do not fit the domain or the objects just
// now, and leaves them out of the request, so that a half-typed name or a reload loses nothing.
import {entriesOf, flatten, keyOf, nest} from './entries.js';

/** @typedef {import('./domain.js').Domain} Domain */
/** @typedef {import('./messages').PlanRequest} PlanRequest */
/** @typedef {import('./messages').StateEntry} StateEntry */
/** @typedef {import('./messages').ValueType} ValueType */

/** @type {Record<string, string>} */
const ZEROS = {VALUE_KIND_BOOL: 'false', VALUE_KIND_VEC3: 'vec3(0, 0, 0)'};

export class Problem {
  /**
   * @param {Domain} domain
   * @param {PlanRequest} request
   */
  constructor(domain, request) {
    this.domain = domain;
    this.plan = request.plan ?? '';
    this.objective = request.objective ?? '';
    this.seed = String(request.seed || '');
    this.hddl = request.hddl ?? '';
    this.objects = new Map(Object.entries(request.objects ?? {}));
    /** Of `state`, `world` and `sensed` variables alike. */
    this.values = entriesOf([...flatten(request.state), ...flatten(request.sensed)]);
    this.goal = entriesOf(flatten(request.goal));
  }

  /**
   * What this browser last edited for the domain, or else its main task with a few objects.
   * @param {Domain} domain
   */
  static recall(domain) {
    const saved = localStorage.getItem(`htn.problem.${domain.name}`);
    if (saved) return new Problem(domain, JSON.parse(saved));
    const problem = new Problem(domain, {});
    for (const {name} of domain.objectTypes) {
      if (domain.family(name).length > 1 || domain.constants.get(name)?.length) continue;
      problem.objects.set(name, [1, 2].map((n) => `${name.toLowerCase()}${n}`));
    }
    const task = domain.mainTask();
    if (task) problem.plan = problem.sampleCall(task);
    return problem;
  }

  remember() {
    try {
      localStorage.setItem(`htn.problem.${this.domain.name}`, JSON.stringify(this.request()));
    } catch {
      // It is too large for the browser to keep.
    }
  }

  /**
   * The members of an enum or an object type. Other types have none.
   * @param {ValueType} type
   */
  membersOf({kind, name}) {
    if (kind !== 'VALUE_KIND_OBJECT') return this.domain.enums.get(name) ?? [];
    return this.domain.family(name).flatMap(
        (type) => [...this.domain.constants.get(type) ?? [], ...this.objects.get(type) ?? []]);
  }

  /** @param {ValueType} type */
  sampleValue(type) {
    const none = type.kind === 'VALUE_KIND_OBJECT' ? 'null' : '0';
    return this.membersOf(type)[0] ?? ZEROS[type.kind] ?? none;
  }

  /** @param {import('./domain.js').Callee} callee */
  sampleCall({name, parameters}) {
    const list = parameters.map(({type}) => {
      const value = this.sampleValue(type);
      const quoted = type.kind === 'VALUE_KIND_OBJECT' && !/^\p{L}[\p{L}\d_]*$/u.test(value);
      return quoted ? JSON.stringify(value) : value;
    });
    return list.length === 0 ? name : `${name}(${list.join(', ')})`;
  }

  /**
   * Sets an entry of the state. Its default, or no text at all, unsets it.
   * @param {StateEntry} entry
   */
  set(entry) {
    if (entry.value === '' || entry.value === this.domain.defaultOf(entry)) {
      this.values.delete(keyOf(entry));
    } else {
      this.values.set(keyOf(entry), entry);
    }
  }

  /**
   * Those entries whose variable, keys and members exist. A null object becomes null.
   * @param {import('./entries.js').Entries} entries
   */
  fitting(entries) {
    /** @type {Map<string, Set<string>>} */
    const members = new Map();
    /** @type {(type: ValueType, name: string) => boolean} */
    const has = (type, name) => {
      const set = members.get(type.name) ?? new Set(this.membersOf(type));
      members.set(type.name, set);
      return set.has(name);
    };
    return Array.from(entries.values()).flatMap((entry) => {
      const variable = this.domain.variables.get(entry.variable);
      if (!variable || variable.keys.length !== entry.keys.length) return [];
      if (!variable.keys.every((type, i) => has(type, entry.keys[i]))) return [];
      const {type, scope} = variable;
      const named = type.kind === 'VALUE_KIND_OBJECT' || type.kind === 'VALUE_KIND_ENUM';
      const value = !named || has(type, entry.value) ? entry.value : null;
      return value === null && entry.value !== 'null' ? [] : [{...entry, scope, value}];
    });
  }

  /**
   * Just the keys of a problem file, and none that is empty.
   * @returns {PlanRequest}
   */
  request() {
    const values = this.fitting(this.values);
    const objects = this.domain.objectTypes
        .map(({name}) => /** @type {const} */ ([name, this.objects.get(name) ?? []]))
        .filter(([, ids]) => ids.length > 0);
    const body = this.hddl ? {hddl: this.hddl} : {
      plan: this.plan,
      objects: Object.fromEntries(objects),
      state: nest(values.filter(({scope}) => scope !== 'SCOPE_SENSED')),
      sensed: nest(values.filter(({scope}) => scope === 'SCOPE_SENSED')),
      goal: nest(this.fitting(this.goal)),
    };
    const fields = Object.entries({...body, objective: this.objective, seed: this.seed});
    return Object.fromEntries(fields.filter(
        ([, value]) => typeof value === 'string' ? value : Object.keys(value).length > 0));
  }
}
