// A window onto a large drawing: drag or scroll to move, and pinch or Ctrl-scroll to zoom.
import {element} from './dom.js';

/** @typedef {{x: number, y: number}} Point */

const MARGIN = 16;

export class Viewport {
  /** @param {HTMLElement} frame */
  constructor(frame) {
    this.frame = frame;
    this.canvas = frame.appendChild(element('div', 'canvas'));
    this.x = 0;
    this.y = 0;
    this.scale = 1;

    frame.addEventListener('wheel', (event) => {
      event.preventDefault();
      const {left, top} = frame.getBoundingClientRect();
      if (!event.ctrlKey) return this.move(-event.deltaX, -event.deltaY);
      const turn = Math.max(-30, Math.min(30, event.deltaY));
      this.zoom(Math.exp(-turn / 100), event.clientX - left, event.clientY - top);
    }, {passive: false});
    frame.onpointerdown = ({target, pointerId}) => {
      const onButton = target instanceof Element && target.closest('button');
      if (!onButton) frame.setPointerCapture(pointerId);
    };
    frame.onpointermove = ({pointerId, movementX, movementY}) => {
      if (frame.hasPointerCapture(pointerId)) this.move(movementX, movementY);
    };
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  move(right, down) {
    this.x += right;
    this.y += down;
    this.canvas.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.scale})`;
    this.canvas.style.setProperty('--scale', String(this.scale));
  }

  /**
   * Stays centred after the frame has widened, as far as that keeps one thing in view.
   * @param {number} widening
   * @param {Point} middle Of that thing, in the drawing.
   * @param {number} width
   */
  adjust(widening, middle, width) {
    const left = this.x + (middle.x - width / 2) * this.scale - MARGIN;
    const right = left + width * this.scale + 2 * MARGIN;
    this.move(Math.max(-left, Math.min(widening / 2, this.frame.clientWidth - right)), 0);
  }

  /**
   * Keeps one point of the frame still.
   * @param {number} factor
   */
  zoom(factor, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2) {
    const change = Math.max(0.01, Math.min(2, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.move((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  /**
   * Shows all of `whole`, unless that takes a scale below `least`. Then `anchor` is in view.
   * @param {{width: number, height: number}} whole
   * @param {Point} anchor
   * @param {number} least
   */
  fit(whole, anchor, least) {
    const width = this.frame.clientWidth - 2 * MARGIN;
    const height = this.frame.clientHeight - 2 * MARGIN;
    this.scale = Math.max(least, Math.min(1, width / whole.width, height / whole.height));
    /** @type {(room: number, size: number, middle: number) => number} */
    const place = (room, size, middle) => {
      const spare = room - size * this.scale;
      const wanted = room / 2 - middle * this.scale;
      return MARGIN + (spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, wanted)));
    };
    this.x = place(width, whole.width, anchor.x);
    this.y = place(height, whole.height, anchor.y);
    this.move(0, 0);
  }
}
