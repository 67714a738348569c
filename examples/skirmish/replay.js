// The replay's controls and roster. An address that ends in #12.5 opens paused at that second.
/* global drawField */

/** @type {(selector: string, root?: ParentNode) => HTMLElement} */
const select = (selector, root = document) =>
  /** @type {HTMLElement} */ (root.querySelector(selector));

/** @type {Battle} */
const battle = JSON.parse(select('#battle').textContent || '');
const last = battle.frames.length - 1;
const field = /** @type {HTMLCanvasElement} */ (select('#field'));
const scrub = /** @type {HTMLInputElement} */ (select('#scrub'));
const speed = /** @type {HTMLSelectElement} */ (select('#speed'));
let moment = 0;
let playing = false;

/** @type {(template: string, parent: Element, name: string, kind: string) => HTMLElement} */
function add(template, parent, name, kind) {
  const {content} = /** @type {HTMLTemplateElement} */ (select(template));
  const element = /** @type {HTMLElement} */ (content.children[0].cloneNode(true));
  select('.name', element).textContent = name;
  select('.name', element).classList.add(kind);
  return parent.appendChild(element);
}

const squads = battle.squads.map((name) =>
  add('#group', select('#roster'), `${name} squad`, 'red'));
const defenders = add('#group', select('#roster'), 'defenders', 'blue');
const rows = battle.units.map(({name, kind, squad}) =>
  add('#row', squads[squad] || defenders, name, kind));

const news = battle.frames.flatMap(({units, shots}, frame) => [
  ...battle.units
    .filter((_, i) => units[i].hp === 0 && battle.frames[frame - 1].units[i].hp > 0)
    .map(({name, kind}) => ({frame, kind, text: `${name} is down`})),
  ...shots.filter(({rocket}) => rocket).map(({from, hit}) => ({
    frame, kind: 'rocket', text: `${battle.units[from].name}'s rocket ${hit ? 'hits' : 'misses'}`,
  })),
]);
for (const {frame, kind, text} of news) {
  const mark = Object.assign(document.createElement('i'), {className: kind, title: text});
  mark.style.left = `${100 * frame / last}%`;
  select('#marks').append(mark);
}
news.push({frame: last, kind: '', text: battle.verdict});

/** @type {(row: HTMLElement, state: UnitState) => void} */
function showUnit(row, {order, step, hp, rounds, magazines}) {
  row.classList.toggle('down', hp === 0);
  select('.order', row).textContent = select('.order', row).dataset.order = hp > 0 ? order : 'down';
  select('.step', row).textContent = step;
  Object.assign(select('meter', row), {value: hp, title: `${hp} of 100`});
  select('.ammo', row).textContent = `${rounds} + ${magazines}`;
}

/** @type {(to: number, play: boolean) => void} */
function show(to, play) {
  moment = Math.max(0, Math.min(last, to));
  playing = play && moment < last;
  const frame = battle.frames[Math.floor(moment)];
  drawField(field, battle, moment);
  rows.forEach((row, i) => showUnit(row, frame.units[i]));
  squads.forEach((group, i) => { select('.step', group).textContent = frame.squads[i].step; });
  const latest = news.filter((item) => item.frame <= moment).pop() || {kind: '', text: ''};
  Object.assign(select('#news'), {className: latest.kind, textContent: latest.text});
  select('#clock').textContent = `${(moment * battle.tick).toFixed(1)} s`;
  select('#play').textContent = playing ? 'Pause' : 'Play';
  scrub.valueAsNumber = moment;
}

/** @type {(before: number) => void} */
function keepTime(before) {
  requestAnimationFrame((now) => {
    const seconds = Math.min(0.1, (now - before) / 1000); // A hidden tab gets no frames.
    if (playing) show(moment + seconds * Number(speed.value) / battle.tick, true);
    keepTime(now);
  });
}

select('#title').textContent = battle.title;
scrub.max = String(last);
scrub.addEventListener('input', () => show(scrub.valueAsNumber, false));
select('#play').addEventListener('click', () => show(moment < last ? moment : 0, !playing));
addEventListener('resize', () => show(moment, playing));
show((Number(location.hash.slice(1)) || 0) / battle.tick, !location.hash);
keepTime(performance.now());
