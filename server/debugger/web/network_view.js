// A domain's task network as a graph. A small one is drawn whole. Of a large one it draws the part
// around one task, or the part that the search went through, or every task by its name alone.
import {showCallee} from './callee_view.js';
import {cardOf} from './card.js';
import {button, byId, element, fill, option} from './dom.js';
import {reach} from './domain.js';
import {layOutInLayers} from './layered_layout.js';
import {marksOf} from './marks.js';
import {layOutRadially} from './radial_layout.js';
import {Viewport} from './viewport.js';
import {count} from './wording.js';

/** @typedef {import('./domain.js').Callee} Callee */
/** @typedef {import('./domain.js').Domain} Domain */

const MAX_WHOLE = 16; // Tasks.
const MAX_AROUND = 4;
const MAX_DETAILED = 40;
const MAX_CARDS = 2000;
const READABLE_SCALE = 0.75;
const SVG = 'http://www.w3.org/2000/svg';

export class NetworkView {
  /** @param {{plan: (callee: Callee) => void, showSource: (at: string) => void}} actions */
  constructor(actions) {
    this.actions = {...actions, focus: this.focus.bind(this), close: () => this.pick()};
    this.viewport = new Viewport(byId('graph'));
    /** @type {Domain | undefined} */
    this.domain = undefined;
    /** @type {import('./messages').PlanReply | undefined} */
    this.plan = undefined;
    // Names, which last from one version to the next.
    this.centre = '';
    this.picked = '';
    /** @type {Set<string>} */
    this.added = new Set();
    /** The cards last drawn, and how to show them all. */
    this.drawn = {names: [''], fit: () => {}};

    const redraw = () => this.draw(true);
    this.scope = element('select', {ariaLabel: 'Part of the network', onchange: redraw},
        option('whole', 'Whole domain'), option('around', 'Around one task'),
        option('searched', 'What was searched'));
    this.withActions = element('input', {type: 'checkbox', oninput: redraw});
    this.names = element('datalist', {id: 'callee-names'});
    this.size = element('span', 'dim grow');
    const find = element('input', {type: 'search', placeholder: 'Find a task', size: 11});
    find.setAttribute('list', this.names.id);
    find.onchange = () => {
      const callee = this.domain?.byName.get(find.value.trim());
      if (callee) this.focus(callee);
    };
    fill(byId('graph-tools'), find, this.names, this.scope,
        element('label', '', this.withActions, 'Actions'), this.size,
        button('icon', '−', () => this.viewport.zoom(0.8), 'Zoom out'),
        button('icon', '+', () => this.viewport.zoom(1.25), 'Zoom in'),
        button('', 'Fit', () => this.drawn.fit()));
  }

  /** @param {Domain} domain */
  setDomain(domain) {
    if (domain.name !== this.domain?.name || !domain.byName.has(this.centre)) {
      this.scope.value = domain.tasks.length <= MAX_WHOLE ? 'whole' : 'around';
      this.withActions.checked = domain.tasks.length === 0;
      this.centre = domain.mainTask()?.name ?? '';
      this.picked = '';
      this.added.clear();
    }
    this.domain = domain;
    fill(this.names, domain.callees.map(({name}) => option(name)));
  }

  /** @param {import('./messages').PlanReply} [plan] */
  setPlan(plan) {
    this.plan = plan;
    this.draw(false);
  }

  /** @param {Callee} callee */
  focus({name}) {
    this.centre = this.picked = name;
    this.added.clear();
    this.scope.value = 'around';
    this.draw(true);
  }

  /**
   * Picking a task that has no card gives it one.
   * @param {Callee} [callee]
   */
  pick(callee) {
    this.picked = callee?.name ?? '';
    const lacksCard = callee && !callee.isAction && !this.drawn.names.includes(callee.name);
    if (lacksCard) this.added.add(callee.name);
    this.draw(false);
  }

  /**
   * @param {Domain} domain
   * @param {Callee} centre
   * @param {import('./marks.js').Marks} marks
   */
  choose(domain, centre, marks) {
    const isTask = (/** @type {Callee} */ callee) => !callee.isAction;
    const around = () => [
      centre,
      ...centre.callers.slice(0, MAX_DETAILED / 3),
      ...centre.callees.filter(isTask).slice(0, MAX_DETAILED / 3),
      ...reach([centre]).filter(isTask).slice(0, MAX_AROUND),
    ];
    const all = [...reach([centre]).filter(isTask), ...domain.tasks];
    const base = this.scope.value === 'around' ? around() :
                 this.scope.value === 'whole' ? all : all.filter((task) => marks.has(task));
    const tasks = [...base, ...domain.tasks.filter(({name}) => this.added.has(name))];
    const called = this.scope.value === 'whole' ? domain.callees :
                                                  tasks.flatMap((task) => task.callees);
    const actions = this.withActions.checked ? called.filter(({isAction}) => isAction) : [];
    return new Set(Array.from(new Set([...tasks, ...actions])).slice(0, MAX_CARDS));
  }

  /** @param {boolean} refit Even if the cards are the same as before. */
  draw(refit) {
    const {domain, plan, viewport} = this;
    const centre = domain?.byName.get(this.centre);
    if (!domain || !centre || viewport.frame.clientWidth === 0) return;
    const picked = domain.byName.get(this.picked);
    const {clientWidth} = viewport.frame;
    byId('callee').hidden = !picked;
    const widening = viewport.frame.clientWidth - clientWidth;
    if (picked) showCallee(picked, this.actions);

    const marks = plan ? marksOf(domain, plan) : new Map();
    const shown = this.choose(domain, centre, marks);
    const taskCount = Array.from(shown).filter(({isAction}) => !isAction).length;
    fill(this.size, `${taskCount} of ${count(domain.tasks.length, 'task')}`);
    const compact = shown.size > MAX_DETAILED;
    const onPick = (/** @type {Callee} */ callee) => this.pick(callee);
    const context = {callees: domain.callees, shown, marks, compact, onPick};
    const cards = new Map(Array.from(shown, (callee) => [callee, cardOf(callee, context)]));
    const cardFor = (/** @type {Callee} */ callee) => cards.get(callee)?.card;
    const elements = Array.from(cards.values(), ({card}) => card);
    fill(viewport.canvas, elements);
    if (elements.length === 0) return;
    const edges = Array.from(cards.values()).flatMap(({card, calls}) => calls.map(
        ({port, target, taken}) => ({from: card, port, to: cardFor(target) ?? card, taken})));
    const layout = (compact ? layOutRadially : layOutInLayers)(elements, edges);
    const pickedCard = picked && cardFor(picked);
    if (pickedCard) pickedCard.classList.add('picked');
    viewport.canvas.prepend(linesOf(layout, edges, pickedCard));

    const anchor = layout.middleOf(pickedCard ?? elements[0]);
    const names = Array.from(shown, ({name}) => name);
    if (refit || names.join() !== this.drawn.names.join()) {
      viewport.fit(layout, anchor, compact ? 0 : READABLE_SCALE);
    } else if (widening < 0 && pickedCard) {
      viewport.adjust(widening, anchor, pickedCard.offsetWidth);
    } else {
      viewport.move(widening / 2, 0);
    }
    this.drawn = {names, fit: () => viewport.fit(layout, anchor, 0)};
  }
}

/**
 * @param {import('./layered_layout.js').Layout} layout
 * @param {(import('./layered_layout.js').Edge & {taken: boolean})[]} edges
 * @param {HTMLElement} [picked]
 */
function linesOf({lines}, edges, picked) {
  const drawing = document.createElementNS(SVG, 'svg');
  edges.forEach(({from, to, taken}, i) => {
    const line = drawing.appendChild(document.createElementNS(SVG, 'path'));
    line.setAttribute('d', lines[i].path);
    line.setAttribute('class', lines[i].kind);
    line.classList.toggle('taken', taken);
    line.classList.toggle('picked', from === picked || to === picked);
  });
  return drawing;
}
