// The banners under the header. Each kind of trouble has one, until it is mended.
import {byId, element, refresh} from './dom.js';

/** @type {Map<string, string[]>} */
const notices = new Map();

/**
 * @param {string} kind
 * @param {string} [headline] None takes the banner away.
 * @param {string} [details]
 */
export function notify(kind, headline = '', details = '') {
  if (headline) notices.set(kind, [headline, details]);
  else notices.delete(kind);
  refresh(byId('notices'), Array.from(notices.values(), ([head, rest]) =>
    element('div', 'notice', element('strong', '', head), rest && element('pre', '', rest))));
}
