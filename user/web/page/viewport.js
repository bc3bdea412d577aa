// SPDX-License-Identifier: GPL-2.0-only
// The window of time that is on the screen.

const SHORTEST_NS = 100;

export class Viewport {
  /**
   * @param {number} length of the trace
   * @param {() => void} onChange
   */
  constructor(length, onChange) {
    this.length = Math.max(length, SHORTEST_NS);
    this.onChange = onChange;
    this.start = 0;
    this.end = this.length;
    this.width = 1;
  }

  get span() {
    return this.end - this.start;
  }

  /** Its ends, as the address has them. */
  get ends() {
    return [Math.round(this.start), Math.round(this.end)];
  }

  /** @param {number} time */
  x(time) {
    return (time - this.start) / this.span * this.width;
  }

  /** @param {number} x */
  time(x) {
    return this.start + x / this.width * this.span;
  }

  /**
   * @param {number} start
   * @param {number} span
   */
  set(start, span) {
    span = Math.min(Math.max(span, SHORTEST_NS), this.length);
    this.start = Math.min(Math.max(start, 0), this.length - span);
    this.end = this.start + span;
    this.onChange();
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.set(this.time(pixels), this.span);
  }

  /**
   * @param {number} factor
   * @param {number} x that stays where it is
   */
  zoom(factor, x) {
    const span = Math.max(this.span * factor, SHORTEST_NS);
    this.set(this.time(x) - x / this.width * span, span);
  }

  /**
   * The ends of a window that is centred on something, and `room` times as long. An instant keeps the zoom.
   * @param {number} start
   * @param {number} length
   */
  around(start, length, room = 4) {
    const other = new Viewport(this.length, () => {});
    const span = length ? length * room : this.span;

    other.set(start + length / 2 - span / 2, span);
    return other.ends;
  }

  /** A round time, of about a hundred pixels or more. */
  get tick() {
    const least = this.span / this.width * 110;
    const power = 10 ** Math.floor(Math.log10(least));
    return Math.max(1, power * ([1, 2, 5].find(each => each * power >= least) || 10));
  }

  get ticks() {
    const times = [], step = this.tick;
    for (let time = Math.ceil(this.start / step) * step; time <= this.end; time += step) times.push(time);
    return times;
  }
}
