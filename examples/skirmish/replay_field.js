// Draws the battlefield at one moment, in metres. The types are those that replay.cc writes.
/* exported drawField */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {name: string, kind: string, protection: number}} Cover
 * @typedef {{name: string, kind: string, squad: number, label: string}} Unit
 * @typedef {{order: string, step: string}} Intent
 * @typedef {Point & Intent & {hp: number, rounds: number, magazines: number, rockets: number,
 *   suppression: number}} UnitState
 * @typedef {{from: number, to: number, rocket: boolean, hit: boolean}} Shot
 * @typedef {{units: UnitState[], squads: Intent[], shots: Shot[]}} Frame
 * @typedef {{title: string, verdict: string, tick: number, map: string[], covers: Cover[],
 *   squads: string[], units: Unit[], frames: Frame[]}} Battle
 * @typedef {CanvasRenderingContext2D} Pen
 */

/** @type {Record<string, string>} */
const COLORS = {
  red: '#ff6b5e', blue: '#62b0ff', bunker: '#62b0ff', fallen: '#11151a', rocket: '#ffa53d',
  R: '#b9bcc0', w: '#b9bcc0', s: '#c4ab77', h: '#5f9a55',
};
const ROCKET_FRAMES = 2; // How long a rocket is shown flying before it lands.
const BLAST_FRAMES = 6;

/** @type {(a: Point, b: Point, part: number) => Point} */
const between = (a, b, part) => ({x: a.x + (b.x - a.x) * part, y: a.y + (b.y - a.y) * part});

/** @type {(pen: Pen, from: Point, to: Point, color: string, width: number) => void} */
function line(pen, from, to, color, width) {
  Object.assign(pen, {strokeStyle: color, lineWidth: width, lineCap: 'round'});
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  pen.stroke();
}

/** @type {(pen: Pen, at: Point, radius: number, color: string) => void} */
function disc(pen, at, radius, color) {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @type {(pen: Pen, text: string, at: Point, color: string) => void} */
function label(pen, text, at, color) {
  pen.save();
  pen.translate(at.x, at.y);
  pen.scale(0.05, 0.05); // Browsers space the letters of a tiny font badly.
  Object.assign(pen, {fillStyle: color, font: '600 15px system-ui, sans-serif'});
  Object.assign(pen, {textAlign: 'center', textBaseline: 'middle'});
  pen.fillText(text, 0, 1);
  pen.restore();
}

/** @type {(pen: Pen, map: string[], marks: string, color: string, margin?: number) => void} */
function paintCells(pen, map, marks, color, margin = 0) {
  pen.beginPath();
  map.forEach((row, y) => [...row].forEach((cell, x) => {
    const half = 0.5 + margin;
    if (marks.includes(cell)) pen.rect(x - half, y - half, 2 * half, 2 * half);
  }));
  pen.fillStyle = color;
  pen.fill();
}

/** @type {(pen: Pen, map: string[]) => void} */
function drawRiver(pen, map) {
  const middles = map.map((row) => row.search(/[~=]/) + 1);
  pen.beginPath();
  middles.forEach((_, y) => {
    const near = middles.slice(Math.max(0, y - 2), y + 3);
    pen.lineTo(near.reduce((a, b) => a + b) / near.length, y);
  });
  for (const [strokeStyle, lineWidth] of [['#3d4634', 3.6], ['#27506b', 2.8]]) {
    Object.assign(pen, {strokeStyle, lineWidth, lineCap: 'square', lineJoin: 'round'});
    pen.stroke();
  }
}

/** @type {(pen: Pen, battle: Battle) => void} */
function drawGround(pen, {map, covers}) {
  pen.fillStyle = '#2a372b';
  pen.fillRect(-1, -1, map[0].length + 1, map.length + 1);
  for (let metres = 0; metres < map[0].length; metres += 5) {
    line(pen, {x: metres, y: -1}, {x: metres, y: map.length}, '#ffffff0a', 0.08);
    line(pen, {x: -1, y: metres}, {x: map[0].length, y: metres}, '#ffffff0a', 0.08);
  }
  drawRiver(pen, map);
  paintCells(pen, map, '=', '#8a7350', 0.45);
  paintCells(pen, map, '#', '#868a91', 0.2);
  paintCells(pen, map, '#', '#4a4e56');
  for (const {x, y, kind, name, protection} of covers) {
    line(pen, {x: x + 1.1, y: y - 2.5}, {x: x + 1.1, y: y + 2.5}, COLORS[kind], 0.5);
    label(pen, `${name} ${Math.round(100 * protection)}%`, {x: x + 1.1, y: y + 3.6}, '#ffffff70');
  }
}

/** @type {(pen: Pen, battle: Battle, frame: Frame, places: Point[]) => void} */
function drawBounds(pen, battle, frame, places) {
  pen.setLineDash([0.3, 0.5]);
  frame.units.forEach(({order, hp}, i) => {
    if (order !== 'advance' || hp === 0) return;
    const goal = frame.squads[battle.units[i].squad].order;
    const cover = battle.covers.find(({name}) => name === goal);
    if (cover) line(pen, places[i], cover, '#86e39b99', 0.12);
  });
  pen.setLineDash([]);
}

/** @type {(pen: Pen, unit: Unit, state: UnitState, at: Point) => void} */
function drawUnit(pen, unit, state, at) {
  const {x, y} = at;
  const radius = unit.kind === 'bunker' ? 1.1 : 0.58;
  if (unit.kind === 'blue') disc(pen, at, 1.15, '#4d4433');
  if (unit.kind === 'bunker') {
    pen.fillStyle = state.hp > 0 ? '#79818a' : '#3c3f44';
    pen.fillRect(x - 1.9, y - 1.9, 3.8, 3.8);
    line(pen, {x: x - 1.7, y: y - 1}, {x: x - 1.7, y: y + 1}, COLORS.fallen, 0.25);
  }
  if (state.hp === 0) {
    const arm = radius * 0.65;
    disc(pen, at, radius, COLORS.fallen);
    for (const side of [arm, -arm]) {
      line(pen, {x: x - arm, y: y - side}, {x: x + arm, y: y + side}, COLORS[unit.kind], 0.14);
    }
    return;
  }
  if (state.rockets > 0) line(pen, {x: x - 1.1, y}, {x: x + 0.8, y}, COLORS.rocket, 0.32);
  disc(pen, at, radius, COLORS[unit.kind]);
  label(pen, unit.label, at, '#11151a');
  Object.assign(pen, {strokeStyle: '#ffe27a', lineWidth: 0.2, lineCap: 'butt'});
  pen.beginPath();
  pen.arc(x, y, radius + 0.18, -Math.PI / 2, Math.PI * (2 * state.suppression - 0.5));
  pen.stroke();
}

/**
 * `age` is in frames since the shot landed, and negative while it flies.
 * @type {(pen: Pen, shot: Shot, from: Point, to: Point, color: string, age: number) => void}
 */
function drawShot(pen, shot, from, to, color, age) {
  const miss = shot.hit ? 0 : (shot.from % 2 ? 1 : -1) * (shot.rocket ? 3.5 : 1.2);
  const end = {x: to.x, y: to.y + miss};
  if (!shot.rocket) {
    if (age < -1 || age >= 1) return;
    const head = Math.min(1, age + 1);
    pen.globalAlpha = Math.min(1, 1 - age) * (shot.hit ? 1 : 0.8);
    const tail = between(from, end, 0.3 * head);
    line(pen, tail, between(from, end, head), color, shot.hit ? 0.26 : 0.1);
    if (shot.hit && age >= 0) disc(pen, end, 1, '#ffffff');
  } else if (age < 0) {
    const head = between(from, end, 1 + age / ROCKET_FRAMES);
    line(pen, from, head, COLORS.rocket, 0.3);
    disc(pen, head, 0.45, '#fff3c4');
  } else {
    pen.globalAlpha = 1 - age / BLAST_FRAMES;
    line(pen, from, end, COLORS.rocket, 0.3);
    disc(pen, end, 2.6 + age / 2, '#ff7a1a99');
    disc(pen, end, 1.6 + age / 4, '#fff3c4');
  }
  pen.globalAlpha = 1;
}

/**
 * `moment` counts frames, and may fall between two.
 * @type {(canvas: HTMLCanvasElement, battle: Battle, moment: number) => void}
 */
function drawField(canvas, battle, moment) {
  const {map, frames, units} = battle;
  const scale = canvas.clientWidth * devicePixelRatio / map[0].length;
  Object.assign(canvas, {width: scale * map[0].length, height: scale * map.length});
  const pen = /** @type {Pen} */ (canvas.getContext('2d'));
  pen.setTransform(scale, 0, 0, scale, scale / 2, scale / 2);

  const index = Math.floor(moment);
  const frame = frames[index];
  const next = frames[index + 1] || frame;
  const places = frame.units.map((state, i) => between(state, next.units[i], moment - index));
  drawGround(pen, battle);
  drawBounds(pen, battle, frame, places);
  units.forEach((unit, i) => drawUnit(pen, unit, frame.units[i], places[i]));
  const first = Math.max(0, index - BLAST_FRAMES + 1);
  frames.slice(first, index + ROCKET_FRAMES + 1).forEach((landing, i) => {
    for (const shot of landing.shots) {
      const [from, to] = [landing.units[shot.from], landing.units[shot.to]];
      drawShot(pen, shot, from, to, COLORS[units[shot.from].kind], moment - first - i);
    }
  });
}
