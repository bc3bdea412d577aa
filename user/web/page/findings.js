// SPDX-License-Identifier: GPL-2.0-only
// The report's findings, at the top of the page.

import { button, fill, keyed, make } from './dom.js';
import { count, duration, moment } from './format.js';

/** @typedef {import('./api.js').Json} Json */

/**
 * What the findings are of, if that is not the whole trace. Each can be taken back.
 * @param {import('./page.js').Page} page
 * @param {Json | undefined} requests
 */
function scopesOf({ address, range }, requests) {
  const spread = requests?.count ?
    `: ${count(requests.count)}, median ${duration(requests.median_ns)}, worst ${duration(requests.worst_ns)}` : '';
  const scopes = {
    range: range && `${duration(range.end - range.start)} from ${moment(range.start, (range.end - range.start) / 10 || 1)}`,
    pid: address.text('pid') && `process ${address.text('pid')}`,
    slice: address.text('slice') && `slices “${address.text('slice')}”${spread}`,
  };

  return Object.entries(scopes).filter(([, text]) => text).map(([key, text]) =>
    button('scope', () => address.go({ [key]: null, finding: null }), `Only ${text} ✕`));
}

/**
 * @param {HTMLElement} panel
 * @param {Json} report
 * @param {import('./page.js').Page} page
 */
export function showFindings(panel, report, page) {
  const scopes = scopesOf(page, report.subject.requests);

  fill(panel,
    scopes.length > 0 && make('div', 'scopes', ...scopes),
    ...report.findings.map((/** @type {Json} */ finding, /** @type {number} */ i) => {
      const parts = [make('b', '', finding.kind === 'none' ? 'calm' : finding.kind), make('span', '', finding.text)];
      const line = 'start_ns' in finding ? keyed(`finding ${i}`, button('finding', () => page.choose(i), ...parts)) :
        make('div', 'finding', ...parts);

      line.classList.toggle('alarm', finding.alarm);
      line.dataset.index = String(i);
      return line;
    }),
    ...report.warnings.map((/** @type {string} */ text) => make('div', 'finding', make('b', '', 'warning'), make('span', '', text))));
}

/**
 * @param {HTMLElement} panel
 * @param {string} index
 */
export function markFinding(panel, index) {
  for (const line of panel.querySelectorAll('button')) line.setAttribute('aria-current', String(line.dataset.index === index));
}
