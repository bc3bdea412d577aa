// SPDX-License-Identifier: GPL-2.0-only
// Figures, states and colours, as people see them.

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function scaled(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; unit++) value /= step;
  return `${Math.abs(value) < 100 ? Number(value.toPrecision(3)) : Math.round(value)}${units[unit]}`;
}

/** @param {number} ns */
export const duration = ns => scaled(ns, 1000, [' ns', ' µs', ' ms', ' s']);
/** @param {number} bytes */
export const size = bytes => scaled(bytes, 1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB']);
/** @param {number} number */
export const count = number => scaled(number, 1000, ['', 'k', 'M', 'G', 'T']);

/**
 * Seconds, with as many places as tell two moments `step` apart.
 * @param {number} ns
 * @param {number} step
 */
export function moment(ns, step) {
  return `${(ns / 1e9).toFixed(Math.min(9, Math.max(0, 9 - Math.floor(Math.log10(step)))))} s`;
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function measure(value, unit) {
  if (unit.startsWith('bytes')) return size(value) + unit.slice('bytes'.length);
  if (unit.startsWith('kB')) return size(value * 1024) + unit.slice('kB'.length);
  if (unit.endsWith('Hz')) return scaled(unit === 'kHz' ? value * 1000 : value, 1000, [' Hz', ' kHz', ' MHz', ' GHz']);
  return unit === 'ns' ? duration(value) : `${count(value)} ${unit}`.trim();
}

/** @param {{thread: string, tid: number}} task */
export const threadName = task => `${task.thread} ${task.tid}`;

export const COLOURS = {
  running: '#3fae74',
  runnable: '#f2c14e',
  throttled: '#a06cd5',
  io: '#f08a4b',
  blocked: '#e0575b',
  asleep: '#eef1f5',
  unknown: '#fde7e5',
};

/**
 * @param {string} code
 * @returns {[string, string]} its name and its colour
 */
export function stateOf(code) {
  if (code === 'Running') return [code, COLOURS.running];
  if (code === 'Unknown') return [code, COLOURS.unknown];
  if (code.startsWith('R')) return [code === 'R' ? 'Waiting for a CPU' : 'Preempted', COLOURS.runnable];
  if (code.endsWith('-IO')) return ['Waiting for I/O', COLOURS.io];
  if (code.startsWith('D')) return ['Blocked', COLOURS.blocked];
  if ('XZ'.includes(code)) return ['Ended', 'transparent'];
  return [/^t/i.test(code) ? 'Stopped' : 'Sleeping', COLOURS.asleep];
}

const HUES = [214, 152, 28, 268, 190, 338, 48, 238, 96, 8, 172, 296];

/** @param {string} name */
export function colourOf(name) {
  let hash = 7;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619) >>> 0;
  return `hsl(${HUES[hash % HUES.length]} 55% ${64 + (hash >>> 8) % 3 * 5}%)`;
}
