// SPDX-License-Identifier: GPL-2.0-only
// The system calls of the selected range or the whole trace. A line leads to its longest call.

import { fill, hint, make } from './dom.js';
import { atItsTime } from './report.js';
import { table } from './tables.js';

/**
 * @param {HTMLElement} panel
 * @param {import('./api.js').Json} summary
 * @param {import('./page.js').Page} page
 */
export function showSyscalls(panel, { syscalls, errors, unlisted }, page) {
  const toLongest = (/** @type {import('./api.js').Json} */ row) => () => page.visit(atItsTime(row.longest));
  const none = page.range ? 'No system call was recorded in the selection.' :
    'This trace has no system calls. They come from: ringside record --syscalls';

  fill(panel, !syscalls.length && hint(none), make('div', 'cards',
    table(syscalls, [['Calls', row => row.name], ['Count', 'count'], ['Errors', 'errors'], ['Unfinished', 'unfinished'],
      ['Total', 'total_ns'], ['Median', 'median_ns'], ['p99', 'p99_ns'], ['Worst', 'worst_ns']], toLongest),
    table(errors, [['Errors', row => `${row.name} ${row.error}`], ['Count', 'count'], ['Total', 'total_ns'], ['Path', row => row.path]],
      toLongest)),
  unlisted > 0 && hint(`${unlisted} smaller lines are left out. ringside report --syscalls --top lists them.`));
}
