// Places cards from left to right with dagre, and routes the calls between them.

/** @typedef {import('./viewport.js').Point} Point */
/**
 * @typedef {object} Edge
 * @property {HTMLElement} from A card.
 * @property {HTMLElement} port The part of it that makes the call.
 * @property {HTMLElement} to A card.
 */
/**
 * @typedef {object} Layout
 * @property {{path: string, kind: string}[]} lines For each edge: its SVG path, and a class.
 * @property {number} width
 * @property {number} height
 * @property {(card: HTMLElement) => Point} middleOf
 */

const HEAD = 13; // From a card's top to the middle of its name.
const {dagre} = /** @type {any} */ (window);

/**
 * @param {HTMLElement[]} cards They must be on display, since their sizes count.
 * @param {Edge[]} edges
 * @returns {Layout}
 */
export function layOutInLayers(cards, edges) {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({rankdir: 'LR', nodesep: 14, edgesep: 8, ranksep: 44});
  const ids = new Map(cards.map((card, i) => [card, `card${i}`]));
  for (const card of cards) {
    graph.setNode(ids.get(card), {width: card.offsetWidth, height: card.offsetHeight});
  }
  for (const {from, to} of edges) graph.setEdge(ids.get(from), ids.get(to), {});
  const ports = edges.map(({port}) => port.offsetTop + port.offsetHeight / 2);
  dagre.layout(graph);

  const middleOf = (/** @type {HTMLElement} */ card) => graph.node(ids.get(card));
  const boxOf = (/** @type {HTMLElement} */ card) => {
    const {x, y, width, height} = middleOf(card);
    return {x: x - width / 2, y: y - height / 2, width, height};
  };
  for (const card of cards) card.style.translate = `${boxOf(card).x}px ${boxOf(card).y}px`;

  const lines = edges.map(({from, to}, i) => {
    const [source, target] = [boxOf(from), boxOf(to)];
    const back = target.x < source.x;
    const start = {x: source.x + (back ? 0 : source.width), y: source.y + ports[i]};
    const end = {x: target.x + (back ? target.width : 0), y: target.y + HEAD};
    /** @type {Point[]} */
    const route = graph.edge(ids.get(from), ids.get(to)).points;
    const path = curve([start, ...route.length > 3 ? route.slice(1, -1) : [], end]);
    return {path, kind: back ? 'back' : ''};
  });
  const {width, height} = graph.graph();
  return {lines, width, height, middleOf};
}

/**
 * A line that is level at each point, and ends in an arrow.
 * @param {Point[]} points
 */
function curve(points) {
  const bends = points.slice(1).map(({x, y}, i) => {
    const middle = (points[i].x + x) / 2;
    return `C${middle},${points[i].y} ${middle},${y} ${x},${y}`;
  });
  const barb = points[0].x < points[points.length - 1].x ? -5 : 5;
  return `M${points[0].x},${points[0].y} ${bends.join(' ')} m${barb},-3 l${-barb},3 l${barb},3`;
}
