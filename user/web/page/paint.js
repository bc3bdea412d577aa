// SPDX-License-Identifier: GPL-2.0-only
// Drawing one line of the timeline, and finding what is at a point of it.

import { COLOURS, colourOf, measure, shorten } from './format.js';
import { STRIP_HEIGHT, isCounter, isFlat } from './layout.js';
import { theme } from './theme.js';

/**
 * @typedef {import('./items.js').Item} Item
 * @typedef {import('./api.js').Track} Track
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 */

const INSTANT_WIDTH = 3;
const LETTER_WIDTH = 6.8;
// A process's row has a lane for each CPU, but several share one of so many.
const LANES_MAX = 4;
// On the light colours of items, in either theme.
const INK = '#141b26';

export class Painter {
  /**
   * @param {import('./viewport.js').Viewport} view
   * @param {import('./layout.js').Line} line
   * @param {Item[]} items
   * @param {number} cpus
   */
  constructor(view, line, items, cpus) {
    this.view = view;
    this.height = line.height;
    this.strips = line.strips;
    this.track = /** @type {Track} */ (line.track);
    this.items = items;
    this.lanes = Math.min(cpus, LANES_MAX);
  }

  /**
   * @param {{start: number, dur: number, strip: number}} item
   * @returns {Box}
   */
  boxOf({ start, dur, strip }) {
    // What is narrower than a pixel stands for its whole pixel, and fills just that.
    const step = Math.max(Math.floor(this.view.span / this.view.width), 1);
    const x = dur < step ? Math.round(this.view.x(start - start % step)) : Math.max(this.view.x(start), -10);
    const width = dur >= step ? Math.min(this.view.x(start + dur), this.view.width + 10) - x : dur > 1 ? 1 : INSTANT_WIDTH;

    if (this.track.kind === 'process_data') {
      const height = (this.height - 5) / this.lanes;
      return { x, width, y: 2 + strip % this.lanes * height, height };
    }
    if (isCounter(this.track)) return { x, width, y: 1, height: this.height - 2 };
    return { x, width, y: 2 + (isFlat(this.track) ? 0 : strip) * STRIP_HEIGHT, height: STRIP_HEIGHT - 1 };
  }

  get shown() {
    return isFlat(this.track) || isCounter(this.track) ? this.items : this.items.filter(item => item.strip < this.strips);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  itemAt(x, y) {
    if (isCounter(this.track)) return this.items.filter(item => this.view.x(item.start) <= x).pop();

    let nearest, distance = 3;
    for (const item of this.shown) {
      const box = this.boxOf(item);
      const gap = Math.max(box.x - x, x - box.x - box.width, 0);
      if (gap <= distance && y >= box.y - 1 && y <= box.y + box.height) [nearest, distance] = [item, gap];
    }
    return nearest;
  }

  /** @param {CanvasRenderingContext2D} context */
  paint(context) {
    if (isCounter(this.track)) this.paintCounter(context);
    else if (this.items.some(item => 'value' in item)) this.paintBins(context);
    else this.shown.forEach(item => this.paintItem(context, item));
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Item} item
   */
  paintItem(context, item) {
    const { x, y, width, height } = this.boxOf(item);
    const left = Math.max(x, 0), letters = Math.floor((x + width - left - 6) / LETTER_WIDTH);
    const { label = '', colour = '' } = item;

    if (width <= 1 && item.colour === COLOURS.asleep) return;
    context.fillStyle = this.track.kind === 'process_data' ? colourOf(this.track.name) : theme[colour] || colour;
    context.fillRect(x, y, width > 4 ? width - 0.5 : width, height);
    if (item.colour === COLOURS.unknown) this.paintStripes(context, { x, y, width, height });
    if (letters < 3 || item.colour === 'transparent') return;
    context.fillStyle = colour in theme ? theme.ink : INK;
    context.fillText(shorten(label, letters), left + 4, y + height / 2 + 0.5, x + width - left - 6);
  }

  /** @param {CanvasRenderingContext2D} context */
  paintBins(context) {
    const most = this.items.reduce((peak, item) => Math.max(peak, item.value || 0), 1);

    context.fillStyle = this.track.kind === 'ebpf_data' ? COLOURS.io : '#8c97a8';
    for (const item of this.items) {
      const { x, width } = this.boxOf(item);
      const height = Math.max((item.value || 0) / most * (this.height - 3), 1);
      context.fillRect(x, this.height - 1 - height, width, height);
    }
  }

  /**
   * A value holds until the next, and the last until the track ends.
   * @param {CanvasRenderingContext2D} context
   */
  paintCounter(context) {
    const { least = 0, most = 0, end_ns = Infinity, unit = '', name } = this.track;
    const right = Math.max(Math.min(this.view.x(end_ns), this.view.width + 1), -1);
    /** @param {number} value */
    const yOf = value => this.height - 1.5 - (value - least) / (most - least || 1) * (this.height - 5);
    const path = new Path2D();

    this.items.forEach((item, i) => {
      const next = this.items[i + 1];
      const x = Math.max(this.view.x(item.start), -1);
      if (!i) path.moveTo(x, yOf(0));
      path.lineTo(x, yOf(item.value || 0));
      path.lineTo(next ? Math.max(this.view.x(next.start), -1) : right, yOf(item.value || 0));
    });
    path.lineTo(right, yOf(0));

    context.strokeStyle = context.fillStyle = colourOf(name);
    context.stroke(path);
    context.globalAlpha = 0.4;
    context.fill(path);
    context.globalAlpha = 1;
    context.fillStyle = theme.ink;
    context.fillText(`at most ${measure(most, unit)}`, 4, 9);
  }

  /**
   * Nothing is known of these times, so whatever is there is painted out.
   * @param {CanvasRenderingContext2D} context
   * @param {Item[]} gaps
   */
  paintGaps(context, gaps) {
    let painted = -Infinity;

    for (const gap of gaps) {
      if (gap.start > this.view.end || gap.start + gap.dur < this.view.start) continue;
      const { x, width } = this.boxOf(gap);

      if (x + width <= painted) continue;
      painted = x + Math.max(width, 2);
      context.fillStyle = theme.unknown;
      context.fillRect(x, 0, painted - x, this.height);
      this.paintStripes(context, { x, y: 0, width: painted - x, height: this.height });
    }
  }

  /**
   * Covers what has not come yet, which would otherwise look like time with nothing in it.
   * @param {CanvasRenderingContext2D} context
   * @param {import('./items.js').Window | null} known
   */
  paintPending(context, known) {
    const { view } = this;
    const [left, right] = known ? [known.start, known.end].map(time => Math.min(Math.max(view.x(time), 0), view.width)) : [0, 0];

    context.fillStyle = theme.pending;
    context.fillRect(0, 0, left, this.height - 1);
    context.fillRect(right, 0, view.width - right, this.height - 1);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   */
  paintStripes(context, { x, y, width, height }) {
    context.save();
    context.beginPath();
    context.rect(x, y, width, height);
    context.clip();
    context.beginPath();
    for (let at = x - height; at < x + width; at += 7) {
      context.moveTo(at, y + height);
      context.lineTo(at + height, y);
    }
    context.strokeStyle = theme.stripes;
    context.stroke();
    context.restore();
  }
}
