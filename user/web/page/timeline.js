// SPDX-License-Identifier: GPL-2.0-only
// The tracks on the screen: their labels, the canvas and the ruler.

import { button, byId, freshContext, make } from './dom.js';
import { duration, measure, moment } from './format.js';
import { Items } from './items.js';
import { Layout } from './layout.js';
import { Painter } from './paint.js';
import { Viewport } from './viewport.js';

/**
 * @typedef {import('./layout.js').Line} Line
 * @typedef {import('./api.js').Place} Place
 * @typedef {{start: number, end: number}} Range
 */

const ACCENT = '#2f6be4';

export class Timeline {
  /** @param {import('./api.js').Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId('canvas'));
    this.ruler = /** @type {HTMLCanvasElement} */ (byId('ruler'));
    this.labels = byId('labels');
    this.view = new Viewport(trace.duration_ns, () => this.invalidate());
    this.items = new Items(trace, () => this.invalidate());
    this.layout = new Layout(trace);
    this.cpus = trace.tracks.reduce((most, track) => Math.max(most, (track.cpu || 0) + 1), 1);
    /** @type {import('./items.js').Item[][]} by CPU */
    this.gaps = [];
    for (const [cpu, start, dur] of trace.gaps) (this.gaps[cpu] = this.gaps[cpu] || []).push({ start, dur, strip: 0 });
    this.isStale = false;
    /** @type {Place | null} */
    this.selected = null;
    /** @type {Range | null} */
    this.range = null;
    /** @type {Line[]} */
    this.labelled = [];

    this.labels.onscroll = () => this.invalidate();
    new ResizeObserver(() => this.invalidate()).observe(byId('stage'));
  }

  invalidate() {
    this.canvas.setAttribute('aria-busy', 'true');
    if (!this.isStale) requestAnimationFrame(() => this.draw());
    this.isStale = true;
  }

  draw() {
    const top = this.labels.scrollTop;
    const lines = this.layout.between(top, top + this.canvas.clientHeight);
    const context = freshContext(this.canvas);

    this.isStale = false;
    this.view.width = Math.max(this.canvas.clientWidth, 1);
    this.drawLabels(lines);
    this.drawRuler();

    context.fillStyle = '#f0f2f6';
    for (const time of this.view.ticks) context.fillRect(Math.round(this.view.x(time)), 0, 1, this.canvas.clientHeight);
    for (const line of lines) {
      context.save();
      context.translate(0, line.top - top);
      this.drawLine(context, line);
      context.restore();
    }
    this.drawMarks(context, this.canvas.clientHeight);
    this.canvas.setAttribute('aria-busy', String(this.items.pending > 0));
  }

  /** @param {Line} line */
  painterOf(line) {
    return line.track && new Painter(this.view, line, this.items.of(line.track, this.view), this.cpus);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Line} line
   */
  drawLine(context, line) {
    const painter = this.painterOf(line);
    const { selected } = this;

    context.fillStyle = '#f4f6f9';
    if (line.group && !line.isMinor) context.fillRect(0, 0, this.view.width, line.height);
    context.fillStyle = line.group ? '#e3e7ed' : '#f0f2f6';
    context.fillRect(0, line.height - 1, this.view.width, 1);
    if (!painter) return;

    painter.paint(context);
    painter.paintGaps(context, this.gaps[painter.track.cpu ?? -1] || []);
    if (selected && selected.track === painter.track.id) {
      const box = painter.boxOf({ start: selected.start_ns, dur: selected.duration_ns, strip: selected.lane });
      context.strokeStyle = '#18202d';
      context.lineWidth = 2;
      context.strokeRect(box.x, box.y, box.width, box.height);
    }
  }

  /** @param {Line[]} lines */
  drawLabels(lines) {
    byId('rows').style.height = `${this.layout.height}px`;
    if (lines.length === this.labelled.length && lines.every((line, i) => line === this.labelled[i])) return;
    this.labelled = lines;
    byId('rows').replaceChildren(...lines.map(line => this.labelOf(line)));
  }

  /** @param {Line} line */
  labelOf({ group, track, title, note, top, height, isMinor }) {
    const text = [title, note && make('small', '', note)];
    const className = isMinor ? 'label minor' : 'label';
    const label = group ?
      button(className, () => this.layout.setOpen(group, !group.isOpen).then(() => this.invalidate()), ...text) :
      make('div', className, ...text);

    if (group) label.setAttribute('aria-expanded', String(group.isOpen));
    if (track) label.dataset.track = String(track.id);
    label.title = `${title} ${note}`;
    Object.assign(label.style, { top: `${top}px`, height: `${height}px` });
    return label;
  }

  drawRuler() {
    const context = freshContext(this.ruler);
    const { view } = this;

    byId('window').textContent = `${duration(view.span)} of ${duration(view.length)}`;
    Object.assign(byId('window').dataset, { start: view.start, end: view.end });
    for (const time of view.ticks) {
      context.fillStyle = '#b7c0cd';
      context.fillRect(Math.round(view.x(time)), 8, 1, 20);
      context.fillStyle = '#4a5565';
      context.fillText(moment(time, view.tick), view.x(time) + 5, 15);
    }
    this.drawMarks(context, this.ruler.clientHeight);
  }

  /**
   * The selected range, and a snapshot's trigger.
   * @param {CanvasRenderingContext2D} context
   * @param {number} height
   */
  drawMarks(context, height) {
    if (this.trace.trigger) {
      context.fillStyle = '#e0575b';
      context.fillRect(this.view.x(this.trace.trigger.place.start_ns) - 1, 0, 2, height);
    }
    if (!this.range) return;

    const [left, right] = [this.range.start, this.range.end].map(time => Math.min(Math.max(this.view.x(time), -2), this.view.width + 2));
    context.fillStyle = `${ACCENT}1c`;
    context.fillRect(left, 0, right - left, height);
    context.fillStyle = ACCENT;
    context.fillRect(left, 0, 1, height);
    context.fillRect(right, 0, 1, height);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {{place: Place, text: string} | undefined}
   */
  at(x, y) {
    y += this.labels.scrollTop;
    const [line] = this.layout.between(y, y);
    const painter = line && this.painterOf(line);
    const item = painter && painter.itemAt(x, y - line.top);
    if (!painter || !item) return undefined;

    const { id, unit, name } = painter.track;
    return {
      place: { track: id, lane: item.strip, start_ns: item.start, duration_ns: item.dur },
      text: item.value === undefined ?
        `${item.label || name}${item.dur > 1 ? `  ·  ${duration(item.dur)}` : ''}` :
        `${name}  ·  ${measure(item.value, unit || '')}`,
    };
  }

  /**
   * Scrolls to it, if it is out of sight.
   * @param {{track: number, ipid?: number}} place
   */
  async reveal(place) {
    const line = await this.layout.reveal(place);
    const { labels } = this;

    byId('rows').style.height = `${this.layout.height}px`;
    if (line && (line.top < labels.scrollTop || line.top + line.height > labels.scrollTop + labels.clientHeight)) {
      labels.scrollTop = line.top - labels.clientHeight / 2;
    }
    this.invalidate();
  }
}
