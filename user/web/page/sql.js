// SPDX-License-Identifier: GPL-2.0-only
// A query and its rows. A row leads to the timeline if its columns name a time, a task or a track.

import { button, byId, fill, hint, make } from './dom.js';
import { plural } from './format.js';
import { table } from './tables.js';

/** @typedef {import('./api.js').Json} Json */

const EXAMPLES = {
  'Longest waits': 'select ts, dur, utid, name, call, object from wait join thread using (utid)\n' +
    'where not is_partial order by dur desc limit 20',
  'Longest slices': 'select ts, dur, track_id, name from slice order by dur desc limit 20',
  'Busiest threads': 'select utid, name, tid, sum(dur) as ns from sched join thread using (utid)\n' +
    'where tid group by utid order by ns desc limit 20',
  'Tables': "select name from pragma_module_list union select name from sqlite_schema order by 1",
};

const editor = () => /** @type {HTMLTextAreaElement} */ (byId('query'));

/** @param {(text: string) => unknown} run with no text, stops the last */
export function watchSql(run) {
  byId('run').onclick = () => run(editor().value.trim());
  byId('stop').onclick = () => run('');
  editor().onkeydown = event => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) byId('run').click();
  };
  byId('examples').append(...Object.entries(EXAMPLES).map(([name, text]) => button('link', () => run(text), name)));
}

/** @param {string} text that is about to be asked */
export function showQuery(text) {
  if (text && editor().value.trim() !== text) editor().value = text;
  fill(byId('results'), hint(text ? 'Running…' : 'A row leads to the timeline by its ts and dur, and its utid, upid, track_id or cpu.'));
}

/**
 * @param {Json} answer
 * @param {import('./page.js').Page} page
 */
export function showResults({ columns, rows, goes_on, error, rest, notes = [] }, page) {
  if (error) return fill(byId('results'), make('p', 'mistake', error), make('code', '', `at: ${rest.split('\n')[0].slice(0, 80)}`));

  const isFigure = (/** @type {number} */ i) => rows.every((/** @type {Json} */ row) => /^-?[\d.]*$/.test(row.cells[i] ?? ''));
  fill(byId('results'),
    hint(goes_on ? `Only the first ${plural(rows.length, 'row')}. ringside query gives them all.` : plural(rows.length, 'row')),
    ...notes.map(hint),
    table(rows, columns.map((/** @type {string} */ name, /** @type {number} */ i) =>
      [name, (/** @type {Json} */ row) => row.cells[i] ?? make('i', 'hint', 'NULL'), isFigure(i) ? 'figure' : '']),
    row => row.place && (() => page.visit({ start: 0, end: page.trace.duration_ns, ...row.place }))));
}
