// Calls the server that served the page, with the token if there is one.
import {byId} from './dom.js';

/** @typedef {import('./messages').Calls} Calls */

const TOKEN_KEY = 'htn.token';
const dialog = byId('token-dialog', 'dialog');
const tokenInput = byId('token-text', 'input');
let asked = false;

function askForToken() {
  asked = true;
  if (!dialog.open) dialog.showModal();
}

function useToken() {
  sessionStorage.setItem(TOKEN_KEY, tokenInput.value.trim());
  tokenInput.value = '';
  dialog.close();
}

byId('token').onclick = askForToken;
byId('token-use').onclick = useToken;
byId('token-close').onclick = () => dialog.close();
tokenInput.addEventListener('keypress', (event) => {
  if (event.key !== 'Enter') return;
  event.preventDefault();
  useToken();
});

/**
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} request
 * @returns {Promise<Calls[Name][1] | Error>}
 */
export async function call(name, request) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  /** @type {Record<string, string>} */
  const headers = {'Content-Type': 'application/json'};
  if (token) headers.Authorization = `Bearer ${token}`;
  try {
    const body = JSON.stringify(request);
    const response = await fetch(`htn.v1.PlanService/${name}`, {method: 'POST', headers, body});
    if (response.status === 401 && !asked) askForToken();
    const reply = await response.json();
    return response.ok ? reply : new Error(reply.message);
  } catch {
    return new Error('The server does not answer.');
  }
}

/**
 * Runs `work` again and again while the page is visible, with a pause after each time.
 * @param {number} pause In milliseconds.
 * @param {() => Promise<void>} work
 */
export async function poll(pause, work) {
  try {
    if (!document.hidden) await work();
  } finally {
    setTimeout(poll, pause, pause, work);
  }
}

/**
 * Never runs `work` twice at one time. Requests that come meanwhile are served by one more run.
 * @param {() => Promise<void>} work
 * @returns {() => Promise<void>} Asks for a run, and waits for it.
 */
export function oneAtATime(work) {
  let running = Promise.resolve();
  let queued = false;
  const run = () => {
    queued = false;
    return work();
  };
  return () => {
    if (!queued) running = running.then(run, run);
    queued = true;
    return running;
  };
}
