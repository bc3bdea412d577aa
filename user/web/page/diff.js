// SPDX-License-Identifier: GPL-2.0-only
// What changed since an older trace. A line leads to its largest part in the new one.

import { fill, hint, make } from './dom.js';
import { COLOURS, duration } from './format.js';
import { bar, table } from './tables.js';

/** @typedef {import('./api.js').Json} Json */

const ROWS_MAX = 10;
// For each list: its key, its title, and what kind of thing its examples name.
const LISTS = [
  ['causes', 'Causes', ''], ['threads', 'Threads, on the CPU', ''], ['syscalls', 'System calls', 'slice'],
  ['files', 'Files, in fsync', 'file,argument'], ['functions', 'Functions, self', 'cpu'],
];

/**
 * @param {Json | undefined} example
 * @param {string} kind
 * @param {import('./page.js').Page} page
 */
function actionOf(example, kind, page) {
  if (!example) return null;
  if ('start_ns' in example) return () => page.explain(example);
  return () => page.visit({ start: 0, end: page.trace.duration_ns, kind, name: example.name, itid: example.itid });
}

/**
 * @param {HTMLElement} panel
 * @param {Json} diff
 * @param {import('./page.js').Page} page
 */
export function showDiff(panel, diff, page) {
  const cards = LISTS.map(([key, title, kind]) => {
    /** @type {Json[]} */
    const rows = [...diff[key]].sort((a, b) => Math.abs(b.change_ns) - Math.abs(a.change_ns));
    const most = rows.reduce((peak, row) => Math.max(peak, row.old_ns, row.new_ns), 1);
    const bars = (/** @type {Json} */ row) => make('div', '',
      bar([[row.old_ns / most, 'var(--faint)']]), bar([[row.new_ns / most, row.change_ns > 0 ? COLOURS.blocked : COLOURS.running]]));

    return rows.length > 0 && make('div', '',
      table(rows.slice(0, ROWS_MAX), [
        [title, row => row.name], ['Old and new', bars],
        ['Change', row => `${row.change_ns < 0 ? '−' : '+'}${duration(Math.abs(row.change_ns))}`, 'figure'],
        ['Old', 'old_ns'], ['New', 'new_ns'],
      ], row => actionOf(row.example, kind, page)),
      rows.length > ROWS_MAX && hint(`And ${rows.length - ROWS_MAX} smaller; ringside diff --top lists them.`));
  });

  fill(panel, make('div', `finding${diff.alarm ? ' alarm' : ''}`, make('span', '', diff.text)),
    hint(`This is against “${page.trace.old_file}”. The timeline shows the new trace.`),
    ...[...diff.notes, ...diff.old_warnings.map((/** @type {string} */ text) => `The old trace: ${text}`)].map(hint),
    make('div', 'cards', ...cards));
}
