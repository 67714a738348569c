// The live page: the server's open streams, the agents of one, and one agent in full.
import {agentView, historyOf} from './agent_view.js';
import {call, oneAtATime, poll} from './api.js';
import {button, byId, element, refresh} from './dom.js';
import {count, outcomeBadge} from './wording.js';

/** @typedef {import('./messages').PlanRequest} PlanRequest */

const POLL_MILLISECONDS = 400;
const LOWEST_ID = '-9223372036854775808';
const MAX_AGENTS = 100;

export class Live {
  /** @param {(request: PlanRequest, save: boolean) => void} onDesign */
  constructor(onDesign) {
    this.stream = '0';
    this.agent = '';
    /** @type {PlanRequest} Of the agent on show. */
    this.request = {};
    this.actions = {
      design: () => onDesign(this.request, false),
      save: () => onDesign(this.request, true),
    };
    this.update = oneAtATime(() => this.follow());
    byId('first-agent').oninput = this.update;
    poll(POLL_MILLISECONDS, this.update);
  }

  /** @returns {Promise<void>} */
  async follow() {
    if (byId('live').hidden) return;
    const typed = byId('first-agent', 'input').value.trim();
    const firstAgent = /^-?\d+$/.test(typed) ? typed : LOWEST_ID;
    const {stream} = this;
    const list = await call('ListStreams', {stream, firstAgent, maxAgents: MAX_AGENTS + 1});
    if (stream !== this.stream) return; // Another was picked meanwhile, and will have its turn.
    if (list instanceof Error) return showNothing(list.message);
    if (list.streams.length === 0) {
      return showNothing('No stream is open on this server. Its agents appear here once a game ' +
                         'calls PlanStream.');
    }
    if (!list.streams.some(({id}) => String(id) === stream)) {
      this.stream = String(list.streams[0].id);
      this.agent = '';
      return this.follow();
    }
    this.agent = this.agent || String(list.agents[0]?.id ?? '');
    this.showStreams(list.streams);
    this.showAgents(list.agents);

    const inspection = this.agent ? await call('InspectAgent', {stream, agent: this.agent}) :
                                    new Error('This stream has no agents.');
    if (inspection instanceof Error) {
      return refresh(byId('agent'), element('p', 'empty', inspection.message));
    }
    this.request = inspection.request;
    refresh(byId('agent'), agentView(inspection, this.actions));
  }

  /** @param {import('./messages').StreamInfo[]} streams */
  showStreams(streams) {
    refresh(byId('streams'), streams.map((stream) => {
      const {id, domains, cooperative, agentCount, ticks, memoryBytes, openedAt} = stream;
      const figures = [
        count(agentCount, cooperative ? 'cooperative agent' : 'agent'),
        count(ticks, 'tick'),
        `${(Number(memoryBytes) / 2 ** 20).toFixed(1)} MiB`,
        `since ${new Date(openedAt).toLocaleTimeString()}`,
      ];
      const pick = () => {
        this.stream = String(id);
        this.agent = '';
        this.update();
      };
      const content = [
        element('b', '', `Stream ${id}: ${domains.join(', ')}`),
        element('span', 'dim', figures.join(' · ')),
      ];
      const className = String(id) === this.stream ? 'stream picked' : 'stream';
      return button(className, content, pick, `Stream ${id}`);
    }));
  }

  /** @param {import('./messages').AgentSummary[]} agents */
  showAgents(agents) {
    const rows = agents.slice(0, MAX_AGENTS).map((agent) => {
      const id = String(agent.id);
      const onclick = () => {
        this.agent = id;
        this.update();
      };
      const well = agent.outcome === 'OUTCOME_FOUND' || agent.outcome === 'OUTCOME_KEPT';
      const cells = [
        element('button', 'link', id),
        element('code', '', agent.tasks),
        well ? element('code', '', agent.nextStep || 'done') : outcomeBadge(agent.outcome),
        `${agent.finished}/${agent.stepCount}`,
        element('span', 'dim', historyOf(agent)),
      ];
      const className = id === this.agent ? 'picked' : '';
      return element('tr', {className, title: `Agent ${id}`, onclick},
          cells.map((cell) => element('td', '', cell)));
    });
    const heads = ['Id', 'Goal', 'Now', 'Steps', 'Last new plan'];
    const next = agents[MAX_AGENTS]?.id;
    const turnPage = () => {
      byId('first-agent', 'input').value = String(next);
      this.update();
    };
    refresh(byId('agents'),
        element('table', '', element('tr', '', heads.map((head) => element('th', '', head))), rows),
        next !== undefined && button('link padded', 'More agents', turnPage, `From id ${next}`));
  }
}

/** @param {string} why */
function showNothing(why) {
  refresh(byId('streams'));
  refresh(byId('agents'), element('p', 'empty', why));
  refresh(byId('agent'));
}
