// Writes a request and its answer as a test file for `htn test`.
import {byId, element} from './dom.js';

/** @typedef {import('./messages').PlanReply} PlanReply */
/** @typedef {import('./messages').PlanRequest} PlanRequest */

/**
 * Text that YAML reads back as it is.
 * @param {string} text
 * @param {RegExp} plain Matches what needs no quotes where it will stand.
 */
function scalar(text, plain = /^-?[\p{L}\d_][\p{L}\d_.+-]*$/u) {
  if (plain.test(text) && text.toLowerCase() !== 'null') return text;
  return JSON.stringify(text).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/**
 * A scalar that has the rest of its line to itself.
 * @param {string} text
 */
const line = (text) => scalar(text, /^[\p{L}\d_]([\p{L}\d_ .,()/+-]*[\p{L}\d_)])?$/u);

/**
 * In the order in which the server reads them.
 * @param {Record<string, import('./messages').Nested | string[]>} mapping
 */
const sorted = (mapping) => Object.entries(mapping).sort(([a], [b]) => a < b ? -1 : 1);

/**
 * @param {import('./messages').Nested | string[]} value
 * @returns {string}
 */
function flow(value) {
  if (value === null) return 'null';
  if (typeof value === 'string') return scalar(value);
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  const pairs = sorted(value).map(([key, item]) => `${scalar(key)}: ${flow(item)}`);
  return `{${pairs.join(', ')}}`;
}

/**
 * One item of `cases`.
 * @param {string} name
 * @param {PlanRequest} request
 * @param {PlanReply} plan
 */
function caseText(name, request, {outcome, steps}) {
  const fields = Object.entries(request).flatMap(([key, value]) => {
    if (typeof value !== 'object') return [`${key}: ${line(String(value))}`];
    const entries = sorted(value);
    return [`${key}:`, ...entries.map(([each, item]) => `  ${scalar(each)}: ${flow(item)}`)];
  });
  const expect = outcome !== 'OUTCOME_FOUND' ?
    [`expect: ${outcome.slice('OUTCOME_'.length).toLowerCase()}`] :
    [steps.length === 0 ? 'expect: []' : 'expect:', ...steps.map(({text}) => `  - ${line(text)}`)];
  return [`  - name: ${line(name)}`, ...[...fields, ...expect].map((text) => `    ${text}`), '']
      .join('\n');
}

/**
 * @param {import('./domain.js').Domain} domain
 * @param {PlanRequest} request Just the keys of a problem file.
 * @param {PlanReply} plan
 */
export function offerTestCase(domain, request, plan) {
  const dialog = byId('test-dialog', 'dialog');
  const name = byId('test-name', 'input');
  const path = byId('test-domain', 'input');
  const text = byId('test-text', 'textarea');
  const copy = byId('test-copy', 'button');
  const item = () => caseText(name.value.trim() || name.placeholder, request, plan);
  const write = () => {
    text.value = `domain: ${line(path.value.trim())}\ncases:\n${item()}`;
    copy.textContent = 'Copy the case';
  };
  name.value = '';
  name.placeholder = request.plan ?? domain.name;
  path.value = domain.files[0].path.replace(/.*\//s, '');
  name.oninput = path.oninput = write;
  write();

  copy.hidden = !window.isSecureContext; // Other pages have no clipboard.
  copy.onclick = async () => {
    await navigator.clipboard.writeText(item());
    copy.textContent = 'Copied';
  };
  byId('test-download').onclick = () => {
    const href = URL.createObjectURL(new Blob([text.value], {type: 'application/yaml'}));
    element('a', {href, download: `${domain.name}.saved.test.yaml`}).click();
    URL.revokeObjectURL(href);
  };
  byId('test-close').onclick = () => dialog.close();
  dialog.showModal();
}
