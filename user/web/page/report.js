// SPDX-License-Identifier: GPL-2.0-only
// A report as tables: of the whole trace, or of a selected range.

import { button, make } from './dom.js';
import { COLOURS, count, duration, size, stateOf, threadName } from './format.js';

/**
 * @typedef {import('./api.js').Json} Json
 * @typedef {[title: string, cell: string | ((row: Json) => Node | string)]} Column
 * @typedef {(row: Json) => unknown} Visit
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
 * @param {Json[]} rows
 * @param {Column[]} columns
 * @param {Visit} visit
 */
function table(rows, columns, visit) {
  const classOf = (/** @type {Column} */ column) => typeof column[1] === 'string' ? 'figure' : '';

  return rows.length > 0 && make('table', '',
    make('tr', '', ...columns.map(column => make('th', classOf(column), column[0]))),
    ...rows.map(row => {
      const target = row.worst || row;
      const line = make('tr', 'ipid' in target ? 'clickable' : '', ...columns.map(column => {
        const cell = make('td', classOf(column), typeof column[1] === 'string' ? figure(row, column[1]) : column[1](row));
        cell.title = cell.textContent || '';
        return cell;
      }));
      if ('ipid' in target) line.onclick = () => visit(target);
      return line;
    }));
}

/** @param {Json[]} rows */
function shares(rows) {
  const uses = /** @type {const} */ (['running', 'runnable', 'throttled', 'io', 'blocked']);
  const most = Math.max(...rows.map(row => uses.reduce((sum, use) => sum + row[`${use}_ns`], 0)));

  return (/** @type {Json} */ row) => make('div', 'bar', ...uses.map(use => {
    const part = make('span', '');
    Object.assign(part.style, { width: `${100 * row[`${use}_ns`] / most}%`, background: COLOURS[use] });
    return part;
  }));
}

/** @param {Json} wait */
export const whereOf = wait => wait.function || [wait.call, wait.object].join(' ').trim() || stateOf(wait.state)[0];
/** @param {Json} row */
const processName = row => `${row.process} ${row.pid}`;
/** @param {Json} row */
const thread = row => threadName({ thread: row.thread, tid: row.tid });

/** @param {Json} wait */
function causeOf(wait) {
  if (wait.cause === 'throttled') return `the quota of ${wait.cgroup}`;
  return wait.cause === 'idle' ? 'an idle CPU' : wait.holders.map(thread).join(', ');
}

/** @param {Json} stall */
function chainOf(stall) {
  const links = stall.chain.map((/** @type {Json} */ link) => link.tid ? thread(link) : link.ended_by || 'interrupt');

  if (stall.chain_skipped) links.splice(links.length / 2, 0, `${stall.chain_skipped} more`);
  return [whereOf(stall), ...links, ...stall.chain_goes_on ? ['…'] : []].join(' ← ');
}

/** @type {Column[]} */
const TIMES = [['Running', 'running_ns'], ['CPU wait', 'runnable_ns'], ['I/O', 'io_ns']];
/** @type {Column[]} */
const LATENCIES = [['Median', 'median_ns'], ['p99', 'p99_ns'], ['Worst', 'worst_ns'], ['Written', 'written_bytes']];
/** @type {Column[]} */
const TALLY = [['Count', 'count'], ['Total', 'total_ns'], ['Worst', 'worst_ns']];

/**
 * @param {Json} report
 * @returns {[Json[], Column[]][]}
 */
function sectionsOf(report) {
  const job = report.job || { executables: [], longest: [], critical_path: [] };
  /** @type {Column[]} */
  const unknown = report.total.unknown_ns ? [['Unknown', 'unknown_ns']] : [];

  return [
    [report.processes, [['Processes', processName], ['', shares(report.processes)], ...TIMES,
      ['Blocked', 'blocked_ns'], ['Throttled', 'throttled_ns'], ...unknown]],
    [job.critical_path, [['Critical path', processName], ['On it', 'duration_ns'], ...TIMES, ...unknown]],
    [job.executables, [['Executables', row => row.name], ['Runs', 'count'], ...TIMES]],
    [job.longest, [['Longest processes', processName], ['Lasted', 'duration_ns'], ['Command', row => row.cmdline]]],
    [report.latencies, [['Worst waits for a CPU', thread], ['Waited', 'duration_ns'], ['Behind', causeOf]]],
    [report.stalls, [['Longest stalls', thread], ['Waited', 'duration_ns'], ['Where ← woken by', chainOf]]],
    [report.files, [['Files', row => row.path], ['Fsyncs', 'count'], ...LATENCIES]],
    [report.devices, [['Devices', row => row.device], ['Requests', 'count'], ...LATENCIES, ['Read', 'read_bytes']]],
    [report.blocking_functions, [['Blocking functions', row => row.function], ...TALLY]],
    [report.interrupts, [['Interrupts', row => row.name], ...TALLY]],
    [report.stacks, [['Hottest stacks', row => row.process], ['Samples', 'weight'],
      ['Innermost first', row => [...row.stack].reverse().join(' ‹ ')]]],
  ];
}

/**
 * @param {HTMLElement} panel
 * @param {Json} report
 * @param {Visit} visit goes to a row's time and task, as far as it has them
 */
export function showReport(panel, report, visit) {
  const busy = Math.round(100 * report.total.running_ns / report.cpu_time_ns);
  const load = report.cpu_time_ns ? ` on ${report.cpus} CPU${report.cpus === 1 ? '' : 's'}, ${busy}% busy` : '';

  panel.replaceChildren(
    make('p', 'hint', `${duration(report.duration_ns)}${load}. ${count(report.lost)} events were lost.`),
    ...report.warnings.map((/** @type {string} */ text) => make('div', 'finding', `Warning: ${text}`)),
    ...report.findings.map((/** @type {Json} */ finding) => button('finding', () => visit(finding), finding.text)),
    ...report.notes.map((/** @type {string} */ text) => make('p', 'hint', text)),
    make('div', 'cards', ...sectionsOf(report).map(([rows, columns]) => table(rows, columns, visit))));
}
