// The entries of a state: a variable with its keys, and a value as text.

/** @typedef {import('./messages').StateEntry} StateEntry */
/** @typedef {{variable: string, keys: string[]}} Place */
/** @typedef {Map<string, StateEntry>} Entries By `keyOf`. */

/** @param {Place} place */
export const keyOf = ({variable, keys}) => JSON.stringify([variable, ...keys]);

/**
 * "sees[orc, wall]"
 * @param {Place} place
 */
export const nameOf = ({variable, keys}) =>
  keys.length === 0 ? variable : `${variable}[${keys.join(', ')}]`;

/**
 * @param {StateEntry[]} list
 * @returns {Entries}
 */
export const entriesOf = (list) => new Map(list.map((entry) => [keyOf(entry), entry]));

/**
 * The three numbers of "vec3(1, 0, 2)".
 * @param {string} value
 */
export const partsOf = (value) => value.slice('vec3('.length, -1).split(', ');

/**
 * @param {import('./messages').Section} section Nested by key, as the server writes it.
 * @param {string[]} path
 * @returns {StateEntry[]}
 */
export function flatten(section = {}, path = []) {
  return Object.entries(section).flatMap(([name, value]) => {
    const [variable, ...keys] = [...path, name];
    if (value !== null && typeof value === 'object') return flatten(value, [...path, name]);
    return [{variable, keys, value: value ?? 'null'}];
  });
}

/**
 * @param {(Place & {value: string | null})[]} list
 * @returns {import('./messages').Section}
 */
export function nest(list) {
  const section = Object.create(null); // An id may be `constructor` or `__proto__`.
  for (const {variable, keys, value} of list) {
    let level = section;
    let name = variable;
    for (const key of keys) {
      level = level[name] = level[name] ?? Object.create(null);
      name = key;
    }
    level[name] = value;
  }
  return section;
}
