// One version of a domain, as the page needs it.
import {call} from './api.js';
import {keyOf} from './entries.js';

/** @typedef {import('./messages').Calls} Calls */
/** @typedef {import('./messages').ValueType} ValueType */
/** @typedef {import('./messages').VariableLayout & {initial: string}} Variable */
/**
 * An action, a task or a tree. `callees` and `callers` hold each one once.
 * @typedef {import('./messages').CalleeLayout & import('./messages').CalleeOutline &
 *     {callees: Callee[], callers: Callee[]}} Callee
 */

export class Domain {
  /**
   * @param {string} name
   * @param {Calls['GetDomain'][1]} got
   * @param {Calls['DescribeDomain'][1]} outline
   */
  constructor(name, {version, layout, files}, outline) {
    this.name = name;
    this.version = version;
    this.files = files;
    this.objectTypes = layout.objectTypes;
    this.enums = new Map(layout.enums.map((type) => [type.name, type.members]));
    this.constants = new Map(layout.objectTypes.map((type) => [type.name, type.constants]));
    /** @type {Map<string, Variable>} */
    this.variables = new Map(layout.variables.map(
        (variable, i) => [variable.name, {...variable, initial: outline.initialValues[i]}]));
    this.defaults = new Map(outline.defaults.map((entry) => [keyOf(entry), entry]));

    /** @type {Callee[]} */
    this.callees = layout.callees.map(
        (callee, i) => ({...callee, ...outline.callees[i], callees: [], callers: []}));
    for (const caller of this.callees) {
      const calls = caller.branches.flatMap((branch) => branch.subtasks);
      const numbers = new Set(calls.map((subtask) => subtask.callee).filter((n) => n >= 0));
      caller.callees = Array.from(numbers, (number) => this.callees[number]);
      for (const callee of caller.callees) callee.callers.push(caller);
    }
    this.tasks = this.callees.filter((callee) => !callee.isAction);
    this.byName = new Map(this.callees.map((callee) => [callee.name, callee]));
  }

  /**
   * @param {string} name
   * @param {string} version
   */
  static async load(name, version) {
    const [got, outline] = await Promise.all([
      call('GetDomain', {name, version, includeSources: true}),
      call('DescribeDomain', {name, version}),
    ]);
    if (got instanceof Error) return got;
    return outline instanceof Error ? outline : new Domain(name, got, outline);
  }

  /**
   * An object type and its subtypes, in the order in which a loop takes their objects.
   * @param {string} name
   */
  family(name) {
    const family = new Set([name]);
    for (const type of this.objectTypes) {
      if (family.has(type.parent)) family.add(type.name);
    }
    return Array.from(family);
  }

  /**
   * The value of an entry that a problem leaves out. A sensed one has none.
   * @param {import('./entries.js').Place} place
   */
  defaultOf(place) {
    const variable = this.variables.get(place.variable);
    if (!variable || variable.scope === 'SCOPE_SENSED') return '';
    return this.defaults.get(keyOf(place))?.value ?? variable.initial;
  }

  /** Where a designer would start: of the tasks that no other calls, the one that reaches most. */
  mainTask() {
    const roots = this.tasks.filter((task) => task.callers.every((caller) => caller === task));
    const candidates = (roots.length > 0 ? roots : this.tasks).slice(0, 100);
    const sizes = candidates.map((task) => reach([task]).length);
    return candidates[sizes.indexOf(Math.max(...sizes))] ?? this.callees[0];
  }
}

/**
 * The callees given and all that they lead to, the nearest first.
 * @param {Callee[]} starts
 */
export function reach(starts) {
  const found = new Set(starts);
  for (const caller of found) caller.callees.forEach((callee) => found.add(callee));
  return Array.from(found);
}

/**
 * "fire(Soldier s, Enemy e)"
 * @param {Callee} callee
 */
export function signatureOf({name, parameters}) {
  const list = parameters.map((parameter) => `${parameter.type.name} ${parameter.name}`);
  return list.length === 0 ? name : `${name}(${list.join(', ')})`;
}

/** @param {Callee} callee */
export function kindOf({isAction, branches}) {
  if (isAction) return 'action';
  return branches.length === 0 || branches[0].kind === 'BRANCH_KIND_METHOD' ? 'task' : 'tree';
}
