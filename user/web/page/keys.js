// SPDX-License-Identifier: GPL-2.0-only
// The keyboard: keys that work anywhere, and a cursor on the timeline's lines.

import { byId } from './dom.js';

const ZOOM = 1.3;
const PAN = 0.1;
const PAGE_LINES = 12;

export class Keys {
  /**
   * @param {import('./page.js').Page} page
   * @param {import('./gestures.js').Gestures} gestures
   */
  constructor(page, gestures) {
    this.page = page;
    this.timeline = page.timeline;
    this.gestures = gestures;

    addEventListener('keydown', event => this.press(event));
    byId('stage').onfocus = () => this.line || this.moveBy(0);
  }

  get line() {
    return this.timeline.layout.lines.find(line => line.key === this.timeline.cursor);
  }

  /**
   * Letters that move go by their place, so that WASD lies the same on any keyboard.
   * @returns {Record<string, () => unknown>}
   */
  anywhere() {
    const { page } = this, { view, selected, range } = this.timeline;
    const middle = selected ? view.x(selected.start_ns + selected.duration_ns / 2) : -1;
    const x = this.gestures.pointer?.x ?? (middle >= 0 && middle <= view.width ? middle : view.width / 2);
    const [start, end] = selected?.duration_ns ? [selected.start_ns, selected.start_ns + selected.duration_ns] : view.ends;

    return {
      KeyW: () => view.zoom(1 / ZOOM, x),
      KeyS: () => view.zoom(ZOOM, x),
      KeyA: () => view.pan(-PAN * view.width),
      KeyD: () => view.pan(PAN * view.width),
      KeyF: () => selected && page.address.go({ window: view.around(selected.start_ns, selected.duration_ns) }),
      KeyE: () => page.explainSelection(),
      KeyR: () => page.setRange({ start, end }),
      '[': () => page.setRange({ start, end: range && range.end > start ? range.end : end }),
      ']': () => page.setRange({ start: range && range.start < end ? range.start : start, end }),
      KeyT: () => byId('stage').focus(),
      KeyI: () => (byId('details').querySelector('button') || byId('details')).focus(),
      Digit0: () => page.address.go({ window: null }),
      Escape: () => page.back(),
      '/': () => byId('search').focus(),
      '?': () => byId('help-button').click(),
      ...Object.fromEntries(page.panels.map((name, i) => [`Digit${i + 1}`, () => page.openPanel(name, true)])),
    };
  }

  /** @returns {Record<string, () => unknown>} */
  onStage() {
    return {
      ArrowUp: () => this.moveBy(-1),
      ArrowDown: () => this.moveBy(1),
      PageUp: () => this.moveBy(-PAGE_LINES),
      PageDown: () => this.moveBy(PAGE_LINES),
      Home: () => this.moveBy(-Infinity),
      End: () => this.moveBy(Infinity),
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
      Enter: () => this.line?.isOpen === undefined ? this.step(1) : byId(`row-${this.line.key}`).click(),
    };
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const isTyping = target.matches('input, textarea');

    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || target.closest('dialog')) return;
    if (isTyping) {
      if (event.key === 'Escape') byId('stage').focus();
      return;
    }
    const actions = { ...this.anywhere(), ...target === byId('stage') || target === document.body ? this.onStage() : {} };
    const action = actions[event.key] || actions[event.code];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** @param {number} count of lines. With no cursor, it goes to the first in sight. */
  moveBy(count) {
    const { timeline, line } = this, { lines } = timeline.layout;
    const from = line || !Number.isFinite(count) ? lines.findIndex(each => each === line) + count :
      lines.findIndex(each => each.top >= timeline.labels.scrollTop);
    const to = lines[Math.min(Math.max(from, 0), lines.length - 1)];

    if (!to) return;
    timeline.cursor = to.key;
    timeline.scrollToLine(to);
    timeline.invalidate();
  }

  /**
   * Selects the next item on the cursor's line. Past the last in the window, it pans.
   * @param {1 | -1} direction
   */
  step(direction) {
    const { line, timeline, page } = this, { view, selected } = timeline;
    const painter = line && timeline.painterOf(line);
    if (!painter) return;

    const { track } = painter;
    const gaps = (timeline.gaps[track.cpu ?? -1] || []).filter(gap => gap.start <= view.end && gap.start + gap.dur >= view.start);
    const items = [...painter.shown, ...gaps].sort((a, b) => direction * (a.start - b.start || a.strip - b.strip));
    const from = page.picked?.track === track ? page.picked.item :
      selected?.track === track.id ? { start: selected.start_ns, strip: selected.lane } : null;
    const item = items.find(each => !from || direction * (each.start - from.start || each.strip - from.strip) > 0);

    if (!item) return view.pan(direction * view.width / 2);
    timeline.scrollToLine(line, item.strip);
    page.pick({ track, item, isGap: gaps.includes(item) });
  }
}
