// Opens a problem file or a test file, and offers its cases.
import {call} from './api.js';
import {byId, fill, option} from './dom.js';
import {notify} from './notices.js';

/** @param {File} file */
async function textOf(file) {
  try {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const mark = bytes[0] << 8 | bytes[1];
    const encoding = mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : 'utf-8';
    return new TextDecoder(encoding, {fatal: true}).decode(bytes);
  } catch {
    return undefined;
  }
}

/**
 * @param {() => import('./domain.js').Domain | undefined} domainNow
 * @param {(request: import('./messages').PlanRequest) => void} onOpen
 */
export function offerProblemFiles(domainNow, onOpen) {
  const input = byId('file', 'input');
  const cases = byId('cases', 'select');
  byId('open').onclick = () => input.click();
  input.onchange = async () => {
    const domain = domainNow();
    const chosen = input.files?.[0];
    if (!domain || !chosen) return;
    input.value = ''; // So that the same file can be opened again.
    const text = await textOf(chosen);
    if (text === undefined) return notify('file', `${chosen.name} is not UTF-8 text.`);
    const file = {path: chosen.name, text};
    const reply = await call('ReadProblems', {domain: domain.name, version: domain.version, file});
    if (reply instanceof Error) return notify('file', 'The file cannot be read.', reply.message);
    const open = () => {
      const {name, request, error} = reply.problems[cases.selectedIndex];
      notify('file', error && `“${name}” does not fit ${domain.name}.`, error);
      if (request) onOpen(request);
    };
    fill(cases, reply.problems.map(({name}) => option(name)));
    cases.hidden = reply.problems.length === 1;
    cases.onchange = open;
    open();
  };
}
