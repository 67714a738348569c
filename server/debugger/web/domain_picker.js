// Picks a domain and a version, and follows the server as new versions arrive.
import {call, oneAtATime, poll} from './api.js';
import {byId, fill, option, refresh} from './dom.js';
import {Domain} from './domain.js';
import {notify} from './notices.js';

/** @typedef {import('./messages').DomainInfo} DomainInfo */

const POLL_MILLISECONDS = 700;

/** @param {string} version */
const short = (version) => version.slice(0, 8);

export class DomainPicker {
  /** @param {(domain: Domain) => void} onLoad */
  constructor(onLoad) {
    this.onLoad = onLoad;
    const address = new URLSearchParams(location.hash.slice(1));
    this.name = address.get('domain') ?? '';
    /** Empty follows the current one. */
    this.version = address.get('version') ?? '';
    /** @type {Domain | undefined} */
    this.loaded = undefined;
    this.update = oneAtATime(() => this.follow());

    const domains = byId('domain', 'select');
    const versions = byId('version', 'select');
    domains.onchange = () => this.choose(domains.value, '');
    versions.onchange = () => this.choose(this.name, versions.value);
    poll(POLL_MILLISECONDS, this.update);
  }

  /**
   * @param {string} name
   * @param {string} version
   */
  choose(name, version) {
    this.name = name;
    this.version = version;
    const address = new URLSearchParams(version ? {domain: name, version} : {domain: name});
    history.replaceState(null, '', `#${address}`);
    fill(byId('reloaded'));
    return this.update();
  }

  async follow() {
    const list = await call('ListDomains', {});
    if (list instanceof Error) return notify('server', list.message);
    const info = list.domains.find(({name}) => name === this.name) ?? list.domains[0];
    showRejectedSaves(list.watched, info?.name);
    byId('no-domains').hidden = Boolean(info);
    if (!info) return notify('server');
    this.name = info.name;
    if (!info.history.some(({version}) => version === this.version)) this.version = '';
    this.showChoices(list.domains, info);

    const version = this.version || info.version;
    const same = this.loaded?.name === info.name;
    if (same && this.loaded?.version === version) return notify('server');
    const domain = await Domain.load(info.name, version);
    if (domain instanceof Error) return notify('server', domain.message);
    notify('server');
    const time = new Date().toLocaleTimeString();
    fill(byId('reloaded'), same && !this.version && `Reloaded at ${time}`);
    this.loaded = domain;
    this.onLoad(domain);
  }

  /**
   * @param {DomainInfo[]} all
   * @param {DomainInfo} info
   */
  showChoices(all, info) {
    /** @type {(id: string, value: string, options: HTMLOptionElement[]) => void} */
    const offer = (id, value, options) => {
      const select = byId(id, 'select');
      refresh(select, options);
      if (select.value !== value) select.value = value;
    };
    offer('domain', this.name, all.map(({name}) => option(name)));
    offer('version', this.version, [
      option('', `current (${short(info.version)})`),
      ...info.history.map(({version, registeredAt, rolledBack}) => option(version,
          `${short(version)}, ${new Date(registeredAt).toLocaleString()}` +
          (rolledBack ? ', rolled back' : ''))),
    ]);
  }
}

/**
 * Those of the domain on show, and of files that have never loaded.
 * @param {import('./messages').WatchedFile[]} watched
 * @param {string | undefined} name
 */
function showRejectedSaves(watched, name) {
  const own = watched.filter(({domain}) => domain === name || domain === '');
  const errors = own.flatMap(({diagnostics}) => diagnostics)
      .filter(({severity}) => severity === 'SEVERITY_ERROR');
  const details = errors.map(({file, line, column, message, sourceLine}) => {
    const place = line > 0 ? `${file}:${line}:${column}` : file;
    return `${place}: ${message}\n    ${sourceLine.trim()}`.trim();
  });
  const headline = 'A save was rejected. The last good version, if any, still serves.';
  notify('watch', errors.length > 0 ? headline : '', details.join('\n'));
}
