// SPDX-License-Identifier: GPL-2.0-only
// The page's state. It lives in the address, so that reload, Back and a copied link work.

/** @typedef {Record<string, string | number | number[] | null | undefined>} Changes */

// Browsers limit how often the address may be rewritten.
const REWRITE_MS = 150;

export class Address {
  constructor() {
    this.state = new URLSearchParams(location.hash.slice(1));
    this.timer = 0;
    /** @type {() => void} */
    this.onChange = () => {};
    /** @type {() => void} before a step through the history is shown */
    this.onLeave = () => {};

    addEventListener('popstate', () => {
      clearTimeout(this.timer);
      this.timer = 0;
      this.state = new URLSearchParams(location.hash.slice(1));
      this.onLeave();
      this.onChange();
    });
  }

  get isEmpty() {
    return !String(this.state);
  }

  get hash() {
    return `#${String(this.state).replace(/%2C/g, ',')}`;
  }

  /** @param {string} key */
  text(key) {
    return this.state.get(key) || '';
  }

  /**
   * Empty unless there are `least` or more, since anyone can type an address.
   * @param {string} key
   */
  numbers(key, least = 1) {
    const words = this.text(key).split(',');
    return words.length >= least && words.every(word => /^\d{1,16}$/.test(word)) ? words.map(Number) : [];
  }

  /** @param {Changes} changes */
  apply(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (String(value ?? '')) this.state.set(key, String(value));
      else this.state.delete(key);
    }
  }

  rewrite() {
    clearTimeout(this.timer);
    this.timer = 0;
    history.replaceState(null, '', this.hash);
  }

  /**
   * A step that Back undoes.
   * @param {Changes} changes
   */
  go(changes) {
    const before = this.hash;

    this.rewrite();
    this.apply(changes);
    if (this.hash !== before) history.pushState(null, '', this.hash);
    this.onChange();
  }

  /**
   * A change within the step, such as a pan.
   * @param {Changes} changes
   */
  note(changes) {
    this.apply(changes);
    this.timer = this.timer || setTimeout(() => this.rewrite(), REWRITE_MS);
    this.onChange();
  }
}
