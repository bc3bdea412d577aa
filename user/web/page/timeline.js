// SPDX-License-Identifier: GPL-2.0-only
// The tracks on the screen: their labels, the canvas and the ruler.

import { byId, freshContext, make } from './dom.js';
import { duration, moment, shorten } from './format.js';
import { Items } from './items.js';
import { Layout, STRIP_HEIGHT } from './layout.js';
import { Painter } from './paint.js';
import { drawPath } from './path.js';
import { theme } from './theme.js';
import { Viewport } from './viewport.js';

/**
 * @typedef {import('./layout.js').Line} Line
 * @typedef {import('./api.js').Place} Place
 * @typedef {{start: number, end: number}} Range
 * @typedef {{track: import('./api.js').Track, item: import('./items.js').Item, isGap?: boolean}} Found
 */

// The rows of another zoom stand in for this long. Then the line shows that it is waiting.
const STALE_MS = 150;
const MARK_WIDTH_MIN = 7;
const TITLE_LETTERS = 30;

export class Timeline {
  /**
   * @param {import('./api.js').Trace} trace
   * @param {import('./address.js').Address} address
   */
  constructor(trace, address) {
    this.trace = trace;
    this.address = address;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId('canvas'));
    this.ruler = /** @type {HTMLCanvasElement} */ (byId('ruler'));
    this.labels = byId('labels');
    this.view = new Viewport(trace.duration_ns, () => this.noteWindow());
    this.items = new Items(trace, () => this.invalidate());
    this.layout = new Layout(trace);
    this.cpus = trace.tracks.reduce((most, track) => Math.max(most, (track.cpu || 0) + 1), 1);
    /** @type {import('./items.js').Item[][]} by CPU */
    this.gaps = [];
    for (const [cpu, start, dur] of trace.gaps) (this.gaps[cpu] = this.gaps[cpu] || []).push({ start, dur, strip: 0 });
    this.isStale = false;
    this.isArranging = true;
    this.timer = 0;
    /** @type {Place | null} */
    this.selected = null;
    /** @type {Range | null} */
    this.range = null;
    /** The key of the line that the keyboard is on. */
    this.cursor = '';
    /** @type {Line[]} */
    this.labelled = [];
    /** @type {() => void} */
    this.onDrawn = () => {};

    this.labels.onscroll = () => {
      if (!this.isArranging) address.note({ top: Math.round(this.labels.scrollTop) || null });
      this.invalidate();
    };
    new ResizeObserver(() => this.invalidate()).observe(byId('stage'));
  }

  noteWindow() {
    this.invalidate();
    this.address.note({ window: this.view.span < this.view.length ? this.view.ends : null });
  }

  /** Moves to the address's window, unless it is there. */
  followWindow() {
    const [start = 0, end = this.view.length] = this.address.numbers('window', 2);
    if (String([start, end]) !== String(this.view.ends)) this.view.set(start, end - start);
  }

  /** @param {number} top */
  scrollTo(top) {
    byId('rows').style.height = `${this.layout.height}px`;
    if (Math.abs(this.labels.scrollTop - top) >= 1) this.labels.scrollTop = top;
    this.invalidate();
  }

  /**
   * Scrolls a strip of a line into sight.
   * @param {Line} line
   */
  scrollToLine(line, strip = 0) {
    const { scrollTop, clientHeight } = this.labels;
    const top = line.top + Math.min(strip, line.strips - 1) * STRIP_HEIGHT;

    if (top >= scrollTop && top + STRIP_HEIGHT + 8 <= scrollTop + clientHeight) return;
    this.scrollTo(top - clientHeight / 2);
    this.address.note({ top: Math.round(this.labels.scrollTop) || null });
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
    let isWhole = !this.isArranging;

    this.isStale = false;
    this.view.width = Math.max(this.canvas.clientWidth, 1);
    this.drawLabels(lines);
    this.drawRuler();

    context.fillStyle = theme.grid;
    for (const time of this.view.ticks) context.fillRect(Math.round(this.view.x(time)), 0, 1, this.canvas.clientHeight);
    for (const line of lines) {
      context.save();
      context.translate(0, line.top - top);
      isWhole = this.drawLine(context, line) && isWhole;
      context.restore();
    }
    isWhole = this.drawFocus(context, top) && isWhole;
    this.drawMarks(context, this.canvas.clientHeight);
    this.canvas.setAttribute('aria-busy', String(!isWhole));
    clearTimeout(this.timer);
    if (!isWhole) this.timer = setTimeout(() => this.invalidate(), STALE_MS);
    this.onDrawn();
  }

  /**
   * Rows that were thinned for another window have holes, so they soon count as none.
   * @param {import('./api.js').Track} track
   */
  usable(track) {
    const entry = this.items.of(track, this.view);
    return entry.isFresh || performance.now() - entry.staleSince < STALE_MS ? entry : { ...entry, items: [], window: null };
  }

  /** @param {Line} line */
  painterOf(line) {
    return line.track && new Painter(this.view, line, this.usable(line.track).items, this.cpus);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Line} line
   * @returns {boolean} whether it is up to date
   */
  drawLine(context, line) {
    const painter = this.painterOf(line);

    context.fillStyle = theme.wash;
    if (line.isHeading) context.fillRect(0, 0, this.view.width, line.height);
    context.fillStyle = line.isHeading ? theme.line : theme.grid;
    context.fillRect(0, line.height - 1, this.view.width, 1);
    if (!painter) return true;

    const { isFresh, window } = this.usable(painter.track);
    painter.paint(context);
    if (!isFresh) painter.paintPending(context, window);
    painter.paintGaps(context, this.gaps[painter.track.cpu ?? -1] || []);
    if (this.selected?.track === painter.track.id) this.drawSelection(context, painter, this.selected);
    return isFresh;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Painter} painter
   * @param {Place} place
   */
  drawSelection(context, painter, { start_ns, duration_ns, lane }) {
    const box = painter.boxOf({ start: start_ns, dur: duration_ns, strip: lane });
    const margin = Math.max(MARK_WIDTH_MIN - box.width, 0) / 2;

    if (box.y + box.height > painter.height) return;
    context.strokeStyle = theme.ink;
    context.lineWidth = 2;
    context.strokeRect(box.x - margin, box.y, box.width + 2 * margin, box.height);
  }

  /**
   * The critical path, with the time outside it faded.
   * @param {CanvasRenderingContext2D} context
   * @param {number} top
   */
  drawFocus(context, top) {
    const { view, layout: { focus, lines } } = this;
    if (!focus) return true;

    const { items, isFresh } = this.usable(focus.path);
    const rows = lines.filter(line => line.isOnPath);
    const bottom = (lines.find(line => line.isHeading && !line.track)?.top || 0) - top;
    const [left, right] = ['start', 'end'].map(end => Math.min(Math.max(view.x(Number(focus.path.about?.[end])), 0), view.width));

    context.fillStyle = theme.paper;
    context.globalAlpha = 0.45;
    context.fillRect(0, 0, left, bottom);
    context.fillRect(right, 0, view.width - right, bottom);
    context.globalAlpha = 1;
    const heights = new Map(rows.map(line => [line.track?.itid, line.top - top + STRIP_HEIGHT + 3]));
    drawPath(context, view, items, heights, focus.path.about || {});
    return isFresh;
  }

  /** @param {Line[]} lines */
  drawLabels(lines) {
    const rows = byId('rows');

    if (lines.length !== this.labelled.length || lines.some((line, i) => line !== this.labelled[i])) {
      this.labelled = lines;
      rows.replaceChildren(...lines.map(line => this.labelOf(line)));
    }
    lines.forEach((line, i) => {
      rows.children[i].classList.toggle('cursor', line.key === this.cursor);
      rows.children[i].setAttribute('aria-selected', String(line.track !== undefined && line.track.id === this.selected?.track));
    });
    byId('stage').setAttribute('aria-activedescendant', `row-${this.cursor}`);
  }

  /** @param {Line} line */
  labelOf({ key, track, title, note, top, height, isMinor, isHeading, isOpen }) {
    const label = make('div', `label${isMinor ? ' minor' : ''}${isHeading ? ' heading' : ''}`,
      make('span', '', shorten(title, TITLE_LETTERS), note && make('small', '', note)));

    label.id = `row-${key}`;
    label.title = `${title} ${note}`;
    label.setAttribute('role', 'treeitem');
    if (isOpen !== undefined) label.setAttribute('aria-expanded', String(isOpen));
    if (track) label.dataset.track = String(track.id);
    label.onclick = () => {
      this.cursor = key;
      if (isOpen !== undefined) this.address.note({ flip: this.layout.flip(key).join() });
    };
    Object.assign(label.style, { top: `${top}px`, height: `${height}px` });
    return label;
  }

  drawRuler() {
    const context = freshContext(this.ruler);
    const { view, trace: { trigger } } = this;

    byId('window').textContent = `${duration(view.span)} of ${duration(view.length)}`;
    Object.assign(byId('window').dataset, { start: view.ends[0], end: view.ends[1] });
    for (const time of view.ticks) {
      context.fillStyle = theme.faint;
      context.fillRect(Math.round(view.x(time)), 14, 1, 14);
      context.fillText(moment(time, view.tick), view.x(time) + 5, 15);
    }
    this.drawMarks(context, this.ruler.clientHeight);

    const x = trigger ? view.x(trigger.place.start_ns) : -1;
    Object.assign(byId('trigger'), { hidden: x < 0 || x > view.width, textContent: trigger?.name });
    Object.assign(byId('trigger').style, x > view.width / 2 ?
      { left: '', right: `${view.width - x}px` } : { left: `${this.ruler.offsetLeft + x}px`, right: '' });
  }

  /**
   * The selected range, and a snapshot's trigger.
   * @param {CanvasRenderingContext2D} context
   * @param {number} height
   */
  drawMarks(context, height) {
    if (this.trace.trigger) {
      context.fillStyle = theme.alarm;
      context.fillRect(this.view.x(this.trace.trigger.place.start_ns) - 1, 0, 2, height);
    }
    if (!this.range) return;

    const [left, right] = [this.range.start, this.range.end].map(time => Math.min(Math.max(this.view.x(time), -2), this.view.width + 2));
    context.fillStyle = `${theme.accent}1c`;
    context.fillRect(left, 0, right - left, height);
    context.fillStyle = theme.accent;
    context.fillRect(left, 0, 1, height);
    context.fillRect(right, 0, 1, height);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Found | undefined}
   */
  at(x, y) {
    y += this.labels.scrollTop;
    const [line] = this.layout.between(y, y);
    const painter = line && this.painterOf(line);
    if (!painter) return undefined;

    const { track } = painter;
    const gap = this.gaps[track.cpu ?? -1]?.find(each => this.view.x(each.start) - 1 <= x && x <= this.view.x(each.start + each.dur) + 1);
    const item = gap ? { ...gap, label: 'Unknown' } : painter.itemAt(x, y - line.top);
    return item && { track, item, isGap: Boolean(gap) };
  }
}
