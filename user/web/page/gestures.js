// SPDX-License-Identifier: GPL-2.0-only
// The pointer: the wheel, drags, clicks, and the tip under it.

import { Latest, ask } from './api.js';
import { byId } from './dom.js';
import { duration, measure, plural } from './format.js';
import { isCounter } from './layout.js';

// A press that moves less is a click.
const SLOP = 3;

/**
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} onMove
 * @param {(hasMoved: boolean) => void} onEnd
 */
export function drag(press, onMove, onEnd) {
  const stop = new AbortController();
  let hasMoved = false;

  addEventListener('pointermove', event => {
    hasMoved = hasMoved || Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLOP;
    if (hasMoved) onMove(event);
  }, { signal: stop.signal });
  addEventListener('pointerup', () => {
    stop.abort();
    onEnd(hasMoved);
  }, { signal: stop.signal });
}

export class Gestures {
  /** @param {import('./page.js').Page} page */
  constructor(page) {
    const { timeline } = page, { canvas, ruler } = timeline;

    this.page = page;
    this.timeline = timeline;
    /** @type {{x: number, y: number} | null} */
    this.pointer = null;
    this.reading = { key: '', text: '' };
    this.latest = new Latest();

    for (const surface of [canvas, ruler]) surface.addEventListener('wheel', event => this.wheel(event), { passive: false });
    canvas.onpointerdown = event => event.shiftKey ? this.select(event) : this.pan(event);
    ruler.onpointerdown = event => this.select(event);
    canvas.onpointermove = event => this.point(event);
    canvas.onpointerleave = () => this.point(null);
    timeline.onDrawn = () => this.showTip();
  }

  /** @param {WheelEvent} event */
  wheel(event) {
    const { view } = this.timeline;
    const scale = event.deltaMode ? 30 : 1;

    event.preventDefault();
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) view.pan((event.deltaX || event.deltaY) * scale);
    else view.zoom(Math.exp(event.deltaY * scale / 400), event.offsetX);
  }

  /** @param {PointerEvent} press */
  pan(press) {
    const { view, labels } = this.timeline;
    const { offsetX, offsetY } = press;
    let last = press;

    drag(press, event => {
      view.pan(last.clientX - event.clientX);
      labels.scrollTop += last.clientY - event.clientY;
      last = event;
    }, hasMoved => {
      const found = !hasMoved && this.timeline.at(offsetX, offsetY);
      if (found) this.page.pick(found);
    });
  }

  /** @param {PointerEvent} press */
  select(press) {
    const { timeline } = this;
    const left = timeline.canvas.getBoundingClientRect().left;
    /** @param {PointerEvent} event */
    const timeOf = event => Math.round(Math.min(Math.max(timeline.view.time(event.clientX - left), 0), timeline.view.length));
    const from = timeOf(press);

    drag(press, event => {
      timeline.range = { start: Math.min(from, timeOf(event)), end: Math.max(from, timeOf(event)) };
      timeline.invalidate();
    }, hasMoved => this.page.setRange(hasMoved ? timeline.range : null));
  }

  /** @param {PointerEvent | null} event */
  point(event) {
    this.pointer = event && !event.buttons ? { x: event.offsetX, y: event.offsetY } : null;
    this.showTip();
  }

  /**
   * Rows round a counter's value, so the exact one is asked for.
   * @param {import('./timeline.js').Found} found
   */
  textOf({ track, item, isGap }) {
    const key = `${track.id} ${item.start}`;

    if (isGap || !isCounter(track)) {
      const amount = item.value === undefined ? item.dur > 1 && duration(item.dur) :
        track.kind === 'hiperf_data' && plural(item.value, 'sample');
      return [item.label || track.name, amount].filter(Boolean).join('  ·  ');
    }
    if (this.reading.key !== key) {
      this.reading = { key, text: '…' };
      ask('detail', { track: track.id, time: item.start }, this.latest.next()).then(detail => {
        this.reading.text = detail && 'value' in detail ? measure(detail.value, track.unit || '') : 'unknown';
        this.showTip();
      });
    }
    return `${track.name}  ·  ${this.reading.text}`;
  }

  /** It is called for each drawing too, since the picture can move under a still pointer. */
  showTip() {
    const { pointer, timeline } = this, { canvas } = timeline;
    const found = pointer && timeline.at(pointer.x, pointer.y);
    const tip = byId('tip');

    canvas.style.cursor = found ? 'pointer' : 'grab';
    tip.hidden = !found;
    if (!pointer || !found) return;
    tip.textContent = this.textOf(found);
    tip.style.left = '0';
    tip.style.left = `${canvas.offsetLeft + Math.min(pointer.x + 12, canvas.clientWidth - tip.offsetWidth)}px`;
    tip.style.top = `${pointer.y + 16}px`;
  }
}
