// SPDX-License-Identifier: GPL-2.0-only
// Tables whose lines lead somewhere.

import { make } from './dom.js';
import { count, duration, size } from './format.js';

/**
 * A column is a key of the rows, for a figure, or a function that makes the cell.
 * @typedef {import('./api.js').Json} Json
 * @typedef {[title: string, cell: string | ((row: Json) => import('./dom.js').Child), className?: string]} Column
 */

/**
 * A key's ending tells its unit.
 * @param {Json} row
 * @param {string} key
 */
function figure(row, key) {
  if (!row[key]) return '–';
  return (key.endsWith('_ns') ? duration : key.endsWith('_bytes') ? size : count)(row[key]);
}

/**
 * @param {HTMLTableRowElement} line
 * @param {() => unknown} action
 */
function makeClickable(line, action) {
  Object.assign(line, { className: 'clickable', tabIndex: 0 });
  line.onclick = () => {
    line.closest('section')?.querySelector('tr[aria-current]')?.removeAttribute('aria-current');
    line.setAttribute('aria-current', 'true');
    action();
  };
  line.onkeydown = event => {
    const lines = /** @type {HTMLElement[]} */ ([...line.closest('section')?.querySelectorAll('tr.clickable') || []]);
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];

    if (event.target !== line || (!step && event.key !== 'Enter')) return;
    event.preventDefault();
    if (step) lines[lines.indexOf(line) + step]?.focus();
    else line.click();
  };
}

/**
 * @param {Json[]} rows
 * @param {Column[]} columns
 * @param {(row: Json) => (() => unknown) | null | undefined} actionOf
 */
export function table(rows, columns, actionOf) {
  const classOf = (/** @type {Column} */ [, cell, className]) => className || (typeof cell === 'string' ? 'figure' : '');

  return rows.length > 0 && make('table', '',
    make('tr', '', ...columns.map(column => make('th', classOf(column), column[0]))),
    ...rows.map(row => {
      const line = make('tr', '', ...columns.map(column =>
        make('td', classOf(column), typeof column[1] === 'string' ? figure(row, column[1]) : column[1](row))));
      const action = actionOf(row);

      if (action) makeClickable(line, action);
      return line;
    }));
}

/** @param {[share: number, colour: string][]} parts */
export function bar(parts) {
  return make('div', 'bar', ...parts.map(([share, colour]) => {
    const part = make('span', '');
    Object.assign(part.style, { width: `${100 * share}%`, background: colour });
    return part;
  }));
}
