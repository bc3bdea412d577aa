// SPDX-License-Identifier: GPL-2.0-only
// A report as tables: of the whole trace, or of a selected range.

import { button, fill, hint, make } from './dom.js';
import { COLOURS, duration, plural, processName, threadName, waitText } from './format.js';
import { bar, table } from './tables.js';

/**
 * @typedef {import('./api.js').Json} Json
 * @typedef {import('./api.js').Parameters} Target for the route "locate"
 * @typedef {import('./tables.js').Column} Column
 * @typedef {(target: Target) => unknown} Visit
 */

/** @type {Column[]} */
const TIMES = [['Running', 'running_ns'], ['CPU wait', 'runnable_ns'], ['I/O', 'io_ns']];
/** @type {Column[]} */
const LATENCIES = [['Median', 'median_ns'], ['p99', 'p99_ns'], ['Worst', 'worst_ns'], ['Written', 'written_bytes']];
/** @type {Column[]} */
const TALLY = [['Count', 'count'], ['Total', 'total_ns'], ['Worst', 'worst_ns']];

/** @param {Json} row */
export const atItsTime = row => ({ itid: row.itid, time: row.start_ns, duration: row.duration_ns });
/** @param {Json} loss */
export const inTheGap = loss => ({ cpu: loss.cpu, time: loss.start_ns + Math.floor(loss.duration_ns / 2) });
/** @param {Json} row */
const during = row => ({ start: row.start_ns, end: row.start_ns + row.duration_ns });

/** @param {Json[]} rows */
function shares(rows) {
  const uses = /** @type {const} */ (['running', 'runnable', 'throttled', 'io', 'blocked']);
  const most = Math.max(...rows.map(row => uses.reduce((sum, use) => sum + row[`${use}_ns`], 0)));

  return (/** @type {Json} */ row) => bar(uses.map(use => [row[`${use}_ns`] / most, COLOURS[use]]));
}

/**
 * @param {(Node | string)[]} parts
 * @param {string} joint
 */
const joined = (parts, joint) => make('span', '', ...parts.flatMap((part, i) => [i > 0 && joint, part]));

/**
 * @param {Json} wait
 * @param {Visit} visit
 */
function causeOf(wait, visit) {
  if (wait.cause === 'throttled') return `the quota of ${wait.cgroup}`;
  if (wait.cause === 'idle') return 'an idle CPU';
  return joined(wait.holders.map((/** @type {Json} */ holder) =>
    button('link', () => visit({ itid: holder.itid, ...during(wait) }), threadName(holder))), ', ');
}

/**
 * @param {Json} stall
 * @param {Visit} visit
 */
function chainOf(stall, visit) {
  const links = stall.chain.map((/** @type {Json} */ link) => link.tid ?
    button('link', () => visit({ itid: link.itid, time: link.woke_ns }), threadName(link)) : link.ended_by || 'interrupt');

  if (stall.chain_skipped) links.splice(links.length / 2, 0, `${stall.chain_skipped} more`);
  return joined([waitText(stall), ...links, ...stall.chain_goes_on ? ['…'] : []], ' ← ');
}

/**
 * @param {Json} report
 * @param {Visit} visit
 * @returns {[Json[], Column[], (row: Json) => Target][]}
 */
function sectionsOf(report, visit) {
  const job = report.job || { executables: [], longest: [], critical_path: [] };
  /** @type {Column[]} */
  const unknown = report.total.unknown_ns ? [['Unknown', 'unknown_ns']] : [];
  const step = (/** @type {Json} */ row) => ({ ipid: row.ipid, ...during(row) });

  return [
    [report.processes, [['Processes', processName], ['', shares(report.processes)], ...TIMES,
      ['Blocked', 'blocked_ns'], ['Throttled', 'throttled_ns'], ...unknown], row => ({ ipid: row.ipid })],
    [job.critical_path, [['Longest chain of processes', processName], ['On it', 'duration_ns'], ...TIMES, ...unknown], step],
    [job.executables, [['Executables', row => row.name], ['Runs', 'count'], ...TIMES], row => ({ kind: 'process', name: row.name })],
    [job.longest, [['Longest processes', processName], ['Lasted', 'duration_ns'], ['Command', row => row.cmdline]], step],
    [report.latencies, [['Worst waits for a CPU', threadName], ['Waited', 'duration_ns'], ['Behind', row => causeOf(row, visit)]],
      atItsTime],
    [report.stalls, [['Longest stalls', threadName], ['Waited', 'duration_ns'], ['Where ← woken by', row => chainOf(row, visit)]],
      atItsTime],
    [report.slices, [['Slices', row => row.name], ...TALLY], row => ({ kind: 'slice', name: row.name })],
    [report.files, [['Files', row => row.path], ['Fsyncs', 'count'], ...LATENCIES],
      row => row.worst ? atItsTime(row.worst) : { kind: 'file,argument', name: row.path }],
    [report.devices, [['Devices', row => row.device], ['Requests', 'count'], ...LATENCIES, ['Read', 'read_bytes']],
      row => ({ kind: 'track,argument', name: row.device })],
    [report.blocking_functions, [['Blocking functions', row => row.function], ...TALLY], row => ({ kind: 'function', name: row.function })],
    [report.interrupts, [['Interrupts', row => row.name], ...TALLY], row => ({ kind: 'slice', name: row.name })],
    [report.stacks, [['Hottest stacks', row => row.process], ['Samples', 'weight'],
      ['Innermost first', row => row.stack.slice(-4).reverse().join(' ‹ ') + (row.stack.length > 4 ? ' ‹ …' : '')]],
    row => ({ kind: 'cpu', name: row.stack[row.stack.length - 1] || row.process })],
    [report.losses, [['Losses', row => `CPU ${row.cpu}`], ['Events', 'count'], ['Lasted', 'duration_ns']], inTheGap],
  ];
}

/**
 * @param {HTMLElement} panel
 * @param {Json} report
 * @param {Visit} visit
 */
export function showReport(panel, report, visit) {
  const busy = Math.round(100 * report.total.running_ns / report.cpu_time_ns);
  const load = report.cpu_time_ns ? ` on ${plural(report.cpus, 'CPU')}, ${busy}% busy` : '';

  fill(panel,
    hint(`${duration(report.duration_ns)}${load}. Events lost: ${report.lost}.`),
    ...report.notes.map(hint),
    make('div', 'cards', ...sectionsOf(report, visit).map(([rows, columns, targetOf]) =>
      table(rows, columns, row => () => visit(targetOf(row))))));
}
