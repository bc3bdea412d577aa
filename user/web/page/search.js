// SPDX-License-Identifier: GPL-2.0-only
// Lists what has a text in its name. Enter steps through those things, and then through each slice.

import { Latest, ask, pause } from './api.js';
import { byId, fill, hint, make } from './dom.js';
import { count, processName, threadName } from './format.js';

/** @typedef {import('./api.js').Json} Json */

const TYPING_MS = 120;

/** @param {Json} thing */
function nameOf(thing) {
  if (thing.kind === 'thread') return [threadName(thing), `of ${processName(thing)}`];
  if (thing.kind === 'process') return [processName(thing), ''];
  return [thing.name, 'pid' in thing ? `of ${processName(thing)}` : thing.count > 1 ? `${count(thing.count)} times` : ''];
}

export class Search {
  /** @param {import('./page.js').Page} page */
  constructor(page) {
    this.page = page;
    this.input = /** @type {HTMLInputElement} */ (byId('search'));
    this.list = byId('things');
    this.latest = new Latest();
    this.text = '';
    this.index = -1;
    /** @type {Promise<Json> | null} */
    this.answer = null;

    this.input.oninput = this.input.onfocus = () => this.look();
    this.input.onblur = () => this.list.hidden = true;
    // A press on the list would take the focus, and so hide it before the click.
    this.list.onmousedown = event => event.preventDefault();
    this.input.onkeydown = event => {
      const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step || event.key === 'Escape') event.preventDefault();
      if (step) this.advance(step);
      if (event.key === 'Escape') byId('stage').focus();
    };
  }

  look() {
    const text = this.input.value.trim();

    this.list.hidden = !text;
    if (text === this.text) return;
    const signal = this.latest.next();

    Object.assign(this, { text, index: -1 });
    byId('found').textContent = '';
    fill(this.list, hint('Searching…'));
    this.answer = text ? pause(TYPING_MS).then(() => ask('search', { text }, signal)).then(answer => this.show(answer)) : null;
  }

  /** @param {Json} answer */
  show(answer) {
    const things = answer.things.filter((/** @type {Json} */ thing) => thing.place);
    // The longest slice of each name is listed, but a step goes to every slice.
    const steps = things.filter((/** @type {Json} */ thing) => thing.kind !== 'slice');

    for (const thing of things) {
      const [name, note] = nameOf(thing);

      thing.line = make('div', 'thing', make('b', '', thing.kind), make('span', '', name, make('small', '', note)));
      thing.line.setAttribute('role', 'option');
      thing.line.onclick = () => {
        this.page.jump(thing.place);
        byId('stage').focus();
      };
    }
    byId('found').textContent = steps.length + answer.count ? `${count(steps.length + answer.count)} found` : 'nothing found';
    fill(this.list, ...things.map((/** @type {Json} */ thing) => thing.line), !things.length && hint('Nothing has that in its name.'),
      answer.unlisted > 0 && hint(`${count(answer.unlisted)} more are not listed. Type more of the name.`));
    return { steps, total: steps.length + answer.count };
  }

  /** @param {number} step */
  async advance(step) {
    const { text } = this, answer = await this.answer;
    if (!answer?.total || text !== this.text) return;

    this.index = (this.index < 0 && step < 0 ? -1 : this.index + step) % answer.total;
    this.index += this.index < 0 ? answer.total : 0;
    byId('found').textContent = `${count(this.index + 1)} of ${count(answer.total)}`;
    this.list.hidden = true;

    const thing = answer.steps[this.index], signal = this.page.intent.next();
    const { place } = thing || (await ask('search', { text, index: this.index - answer.steps.length }, signal)).match;
    this.page.jump(place);
  }
}
