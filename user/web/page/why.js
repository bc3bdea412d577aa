// SPDX-License-Identifier: GPL-2.0-only
// Where the time of one thread's stretch went, in words.

import { button, fill, hint, keyed, make } from './dom.js';
import { duration, moment, percent, plural, threadName } from './format.js';
import { atItsTime } from './report.js';
import { bar, table } from './tables.js';

const SHARE_MIN = 0.002;

/**
 * @param {HTMLElement} panel
 * @param {import('./api.js').Json | null} trail
 * @param {import('./page.js').Page} page
 */
export function showWhy(panel, trail, page) {
  if (!trail) return fill(panel, hint('Choose a finding. Or select a wait, a slice or a range, and press E.'));

  const [, start] = page.address.numbers('why', 3), whole = trail.whole_ns;
  const causes = trail.causes.filter((/** @type {any} */ cause) => cause.total_ns >= whole * SHARE_MIN);
  const rest = causes.reduce((/** @type {number} */ left, /** @type {any} */ cause) => left - cause.total_ns, whole);

  fill(panel,
    make('h2', '', `Why ${threadName(trail)} took ${duration(whole)} from ${moment(start, whole / 100 || 1)}`,
      keyed('leave', button('pill', () => page.leavePath(), 'Show all rows'))),
    !whole && hint('The trace does not show this thread then.'),
    table(causes, [
      ['Cause', row => row.kind], ['', row => bar([[row.total_ns / whole, 'var(--path)']])],
      ['Share', row => percent(row.total_ns / whole), 'figure'], ['Time', 'total_ns'], ['The thread was', row => row.text],
    ], row => row.itid && (() => page.visit(atItsTime(row), true))),
    rest > 0 && hint(`Smaller causes took ${duration(rest)}.`),
    trail.other_threads > 0 && hint(`The path also touches ${plural(trail.other_threads, 'other thread')}. The top row names them.`),
    ...trail.notes.map(hint));
}
