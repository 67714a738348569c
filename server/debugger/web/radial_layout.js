// Places many small cards in rings, each task outside its first caller. Layers of hundreds would be
// a strip far taller than any screen, and take dagre seconds.

/** @typedef {import('./layered_layout.js').Edge} Edge */
/** @typedef {{depth: number, parent?: HTMLElement, size: number, start: number}} Sector */

const ARC = 20; // For each card, along its ring.
const GAP = 30; // Between rings, at least.
const MAX_CHOSEN_LANDMARKS = 12;

/**
 * @param {HTMLElement[]} cards They must be on display. The first is in the middle.
 * @param {Edge[]} edges
 * @returns {import('./layered_layout.js').Layout}
 */
export function layOutRadially(cards, edges) {
  const sectors = spanningTree(cards, edges);
  const sectorOf = (/** @type {HTMLElement} */ card) => /** @type {Sector} */ (sectors.get(card));
  const order = Array.from(sectors.values());
  // An outer ring is longer, so a card there needs less of the angle.
  for (const sector of order.slice(1).reverse()) {
    sector.size = Math.max(sector.size, 1 / sector.depth);
    sectorOf(sector.parent ?? cards[0]).size += sector.size;
  }
  const total = order[0].size || 1;
  /** @type {Map<Sector, number>} */
  const used = new Map();
  for (const sector of order.slice(1)) {
    const parent = sectorOf(sector.parent ?? cards[0]);
    sector.start = parent.start + (used.get(parent) ?? 0);
    used.set(parent, sector.start - parent.start + sector.size);
  }

  const sizes = cards.map((card) => ({width: card.offsetWidth, height: card.offsetHeight}));
  const widest = Math.max(...sizes.map(({width}) => width));
  const ring = Math.max(widest + GAP, total * ARC / (2 * Math.PI));
  const radius = ring * Math.max(...order.map(({depth}) => depth)) + widest;
  /** @param {HTMLElement} card */
  const placeOf = (card, inward = 0) => {
    const {depth, start, size} = sectorOf(card);
    const angle = 2 * Math.PI * (start + size / 2) / total;
    const distance = Math.max(0, depth - inward) * ring;
    return {x: radius + distance * Math.sin(angle), y: radius - distance * Math.cos(angle), angle};
  };
  // Landmarks stay level, and as large as there is room for when the rest shrink.
  const chosen = cards.filter((card) => card.classList.contains('chosen'));
  const marked = chosen.length <= MAX_CHOSEN_LANDMARKS ? chosen : [];
  cards.forEach((card, i) => {
    const {x, y, angle} = placeOf(card);
    const isLandmark = i === 0 || sectorOf(card).size > total / 16 || marked.includes(card);
    card.classList.toggle('landmark', isLandmark);
    card.style.setProperty('--room', String((ring - GAP) / widest));
    card.style.translate = `${x - sizes[i].width / 2}px ${y - sizes[i].height / 2}px`;
    card.style.rotate = isLandmark ? '' : `${angle % Math.PI - Math.PI / 2}rad`;
  });

  const lines = edges.map(({from, to}) => {
    const [start, bend, end] = [placeOf(from), placeOf(to, 0.6), placeOf(to)];
    const path = `M${start.x},${start.y} Q${bend.x},${bend.y} ${end.x},${end.y}`;
    return {path, kind: sectorOf(to).parent === from ? '' : 'across'};
  });
  return {lines, width: 2 * radius, height: 2 * radius, middleOf: placeOf};
}

/**
 * Breadth first, parents before their children. What the first card does not reach is beside it.
 * @param {HTMLElement[]} cards
 * @param {Edge[]} edges
 */
function spanningTree(cards, edges) {
  const callees = new Map(cards.map((card) => [card, /** @type {HTMLElement[]} */ ([])]));
  for (const {from, to} of edges) callees.get(from)?.push(to);
  const called = new Set(edges.map(({to}) => to));
  /** @type {Map<HTMLElement, Sector>} */
  const sectors = new Map();
  for (const root of [cards[0], ...cards.filter((card) => !called.has(card)), ...cards]) {
    if (sectors.has(root)) continue;
    const queue = [{card: root, depth: root === cards[0] ? 0 : 1}];
    sectors.set(root, {depth: queue[0].depth, size: 0, start: 0});
    for (const {card: parent, depth} of queue) {
      for (const card of callees.get(parent) ?? []) {
        if (sectors.has(card)) continue;
        sectors.set(card, {depth: depth + 1, parent, size: 0, start: 0});
        queue.push({card, depth: depth + 1});
      }
    }
  }
  return sectors;
}
