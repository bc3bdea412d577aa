// SPDX-License-Identifier: GPL-2.0-only
// Waits for the trace, and then sets the page up.

import { Address } from './address.js';
import { Refusal, ask, pause } from './api.js';
import { byId, fill, make } from './dom.js';
import { Gestures, drag } from './gestures.js';
import { Keys } from './keys.js';
import { Page } from './page.js';
import { Search } from './search.js';
import { watchSql } from './sql.js';
import { onSystemTheme, otherTheme, setTheme } from './theme.js';

const POLL_MS = 100;
const FOOTER_MARGIN = 120;
const FOOTER_STEP = 60;

/** @returns {Promise<import('./api.js').Trace>} */
async function load() {
  for (;;) {
    const status = await ask('status');

    if (status.error) throw new Refusal(`The trace could not be read: ${status.error}`);
    /** @type {HTMLProgressElement} */ (byId('progress')).value = status.permille;
    if (status.ready) return ask('trace');
    await pause(POLL_MS);
  }
}

/** @param {string[]} lines in place of the timeline */
function showInstead(...lines) {
  fill(byId('loading'), ...lines.map(line => make('p', '', line)));
}

/** @param {number} height */
function resizeFooter(height) {
  byId('panels').style.height = `${Math.min(height, innerHeight - FOOTER_MARGIN)}px`;
}

/** @param {Page} page */
function connect(page) {
  const { address } = page;

  new Keys(page, new Gestures(page));
  new Search(page);
  watchSql(text => page.runSql(text));
  for (const name of page.panels) Object.assign(byId(`${name}-tab`), { hidden: false, onclick: () => page.openPanel(name) });
  byId('tabs').onpointerdown = press => drag(press, event => resizeFooter(innerHeight - event.clientY + 15), () => {});
  byId('taller').onclick = () => resizeFooter(byId('panels').offsetHeight + FOOTER_STEP);
  byId('shorter').onclick = () => resizeFooter(byId('panels').offsetHeight - FOOTER_STEP);
  byId('trigger').onclick = () => page.trace.trigger && page.jump(page.trace.trigger.place);
  byId('theme-button').onclick = () => address.note({ theme: otherTheme() });
  byId('help-button').onclick = () => /** @type {HTMLDialogElement} */ (byId('help')).showModal();
  onSystemTheme(() => {
    setTheme(address.text('theme'));
    page.timeline.invalidate();
  });
}

async function start() {
  const address = new Address();

  setTheme(address.text('theme'));
  const trace = await load();
  document.title = `${trace.file} – Ringside`;
  byId('file').textContent = trace.file;
  if (!trace.tracks.length && !trace.processes.length) {
    const { warnings } = await ask('report');
    return showInstead(trace.events ? 'None of this trace’s events can be drawn.' : 'This trace has no events.', ...warnings);
  }

  const page = new Page(trace, address);
  connect(page);
  byId('loading').hidden = true;
  await page.open();
}

addEventListener('unhandledrejection', event => {
  const { reason } = event, text = reason instanceof Refusal ? reason.message : String(reason);

  if (reason.name === 'AbortError') event.preventDefault();
  else if (!byId('loading').hidden) showInstead(text);
  else Object.assign(byId('problem'), { hidden: false, textContent: text });
});

start();
