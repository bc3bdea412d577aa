// SPDX-License-Identifier: GPL-2.0-only
// Figures, states and colours, as people see them.

/** @typedef {import('./api.js').Json} Json */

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
export const count = number => number.toLocaleString('en-US', { maximumSignificantDigits: 21 });
/** @param {number} part of 1 */
export const percent = part => `${(100 * part).toFixed(part < 0.1 ? 1 : 0)}%`;
/**
 * @param {number} number
 * @param {string} noun
 */
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

/**
 * Seconds, with as many places as tell two moments `step` apart.
 * @param {number} ns
 * @param {number} step
 */
export function moment(ns, step) {
  return `${(ns / 1e9).toFixed(Math.min(9, Math.max(0, 9 - Math.floor(Math.log10(step)))))} s`;
}

/**
 * Every digit of a counter's value, and then the same in a larger unit.
 * @param {number} value
 * @param {string} unit
 */
export function measure(value, unit) {
  const exact = `${count(value)} ${unit}`.trim();
  const hertz = ['Hz', 'kHz'].includes(unit) && scaled(unit === 'kHz' ? value * 1000 : value, 1000, [' Hz', ' kHz', ' MHz', ' GHz']);
  const short = unit.startsWith('bytes') ? size(value) : unit.startsWith('kB') ? size(value * 1024) :
    unit === 'ns' ? duration(value) : hertz;

  return short && Math.abs(value) >= 1000 ? `${exact} (${short})` : exact;
}

/**
 * Cuts out the middle, since paths differ at their ends.
 * @param {string} text
 * @param {number} most letters
 */
export function shorten(text, most) {
  const head = /(^|[ (])\//.test(text) ? Math.floor(most / 4) : most - 1;
  return text.length <= most ? text : `${text.slice(0, head)}…${text.slice(text.length - (most - 1 - head))}`;
}

/** @param {Json} task */
export const threadName = task => `${task.thread} ${task.tid}${task.machine ? ` on ${task.machine}` : ''}`;
/** @param {Json} task */
export const processName = task => `${task.process} ${task.pid}`;

/** @param {Json} wait */
export function objectsOf({ object, object2, object3, object4, objects, object_type }) {
  const names = [object, object2, object3, object4].filter(Boolean);

  if (objects > names.length) names.push(`${objects} in all`);
  // An address, a number or a locked file does not say what it is.
  const isBare = object_type && (/^\d/.test(object) || object_type === 'file_lock') && object !== object_type;
  return isBare ? `${object_type.replace('_', ' ')} ${object}` : names.join(', ');
}

/**
 * What a thread was waiting for, in a few words.
 * @param {Json} wait
 */
export function waitText(wait) {
  const object = objectsOf(wait) || wait.file || '', owner = wait.owner && `held by ${threadName(wait.owner)}`;
  // A label that is cut short keeps its start, or else the end of a path.
  const words = object.startsWith('/') ? [wait.call, wait.function, owner, object] : [object, owner, wait.call, wait.function];

  return words.filter((word, i) => word && words.indexOf(word) === i).join(' · ') || stateOf(wait.state)[0];
}

// The last two name colours of the theme.
export const COLOURS = {
  running: '#4cbd82',
  runnable: '#f2c14e',
  throttled: '#b88ae8',
  io: '#f08a4b',
  blocked: '#ef7d80',
  asleep: 'asleep',
  unknown: 'unknown',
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

/** @param {string} code of a state */
export const isWaiting = code => !/^(R|Unknown|[XZ]$)/.test(code);

const HUES = [214, 152, 28, 268, 190, 338, 48, 238, 96, 8, 172, 296];

/** @param {string} name */
export function colourOf(name) {
  let hash = 7;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619) >>> 0;
  return `hsl(${HUES[hash % HUES.length]} 55% ${68 + (hash >>> 8) % 3 * 5}%)`;
}
