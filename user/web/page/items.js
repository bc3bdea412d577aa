// SPDX-License-Identifier: GPL-2.0-only
// From a track's rows to what is drawn, fetched again as the window moves.

import { ask, request } from './api.js';
import { decodeBatch } from './batch.js';
import { COLOURS, colourOf, isWaiting, stateOf, waitText } from './format.js';
import { PATH_KIND, loadPath } from './path.js';

/**
 * @typedef {import('./api.js').Track} Track
 * @typedef {{start: number, dur: number, strip: number, label?: string, colour?: string,
 *   slice?: number, value?: number, itid?: number, isWait?: boolean}} Item
 * @typedef {{start: number, end: number, width: number}} Window
 * @typedef {{items: Item[], window: Window | null, isFresh: boolean, staleSince: number,
 *   errand: AbortController | null}} Entry
 * @typedef {(row: import('./api.js').Json, trace: import('./api.js').Trace) => Partial<Item>} Reading
 */

const BIN_NS = 1e7;
const NAMES_AT_ONCE = 1500;
// A wait that is so wide says what it was for.
const LABEL_PIXELS = 24;
const TRACKS_KEPT = 300;
const SEVERITIES = ['#b7c0cd', '#7ea6f0', COLOURS.runnable, COLOURS.blocked, COLOURS.blocked];

/** @type {Reading} */
const slice = row => ({ slice: row.id });
/** @type {Reading} */
const counter = row => ({ value: Number(row.value) });
/** @type {Reading} */
const frame = row => ({ label: `frame ${row.name}`, colour: row.jank_tag > 0 ? COLOURS.blocked : '#8fd3ab' });

/**
 * The kinds that are drawn.
 * @type {Record<string, Reading>}
 */
const READINGS = {
  cpu_data: (row, trace) => ({ label: `${trace.threads[row.id][0]} ${row.tid}`, colour: colourOf(trace.threads[row.id][0]) }),
  cpu_state_data: counter,
  cpu_freq_data: counter,
  cpu_freq_limit_data: counter,
  clock_data: row => ({ value: row.value >>> 0 }),
  irq_data: slice,
  process_data: row => ({ strip: row.cpu }),
  process_mem_data: counter,
  process_startup_data: row => ({ label: ['fork to exec', 'launch'][row.startName - 2] || 'first frame' }),
  process_soInit_data: slice,
  hi_sys_event_data: row => ({ slice: row.id, colour: SEVERITIES[row.depth + 2] }),
  log_data: row => ({ slice: row.id, colour: SEVERITIES[row.depth] }),
  virtual_mem_data: counter,
  energy_data: row => ({ value: Number(row.event_value) }),
  frame_data: frame,
  frame_animation_data: row => ({ label: row.name, strip: row.status }),
  frame_dynamic_data: row => ({ label: row.app_name }),
  ebpf_data: row => row.size < 0 ? { colour: COLOURS.io } : { value: row.size },
  tracker_data: counter,
  ability_data: counter,
  process_thread_data: row => ({
    label: stateOf(row.state)[0], colour: stateOf(row.state)[1], isWait: isWaiting(row.state),
  }),
  process_func_data: slice,
  hiperf_data: () => ({ colour: '#8c97a8' }),
  process_janks_frames_data: frame,
  process_janks_actual_data: frame,
  process_input_event_data: slice,
  heap_files_data: row => ({ label: row.name }),
  cpu_ability_data: counter,
};

/** @param {Track} track */
export const isDrawn = track => track.kind in READINGS;

/**
 * The kinds each have their own names for a row's start and end.
 * @param {import('./api.js').Json} row
 * @returns {Item}
 */
function spanOf(row) {
  const start = [row.start_time, row.start_ns, row.start_ts, row.ts].find(time => time !== undefined);
  return { start, dur: 'end_ts' in row ? row.end_ts - start : row.app_dur || row.dur || 0, strip: row.depth || 0 };
}

/**
 * @param {Track} track
 * @param {Item[]} items
 * @param {Window} window
 * @param {AbortSignal} signal
 */
async function labelWaits(track, items, { start, end, width }, signal) {
  const wide = items.filter(item => item.isWait && item.dur * width >= (end - start) * LABEL_PIXELS);
  if (!wide.length) return;

  const waits = await ask('waits', { track: track.id, times: wide.map(item => item.start).join() }, signal);
  wide.forEach((item, i) => item.label = waitText(waits[i]));
}

export class Items {
  /**
   * @param {import('./api.js').Trace} trace
   * @param {() => void} onChange
   */
  constructor(trace, onChange) {
    this.trace = trace;
    this.onChange = onChange;
    /** @type {Map<Track, Entry>} the last used comes last */
    this.entries = new Map();
    /** @type {Map<number, string>} by the id of a slice */
    this.names = new Map();
  }

  /**
   * What is at hand. If that is of another window, this one's are sent for.
   * @param {Track} track
   * @param {import('./viewport.js').Viewport} view
   */
  of(track, view) {
    /** @type {Entry} */
    const entry = this.entries.get(track) || { items: [], window: null, isFresh: true, staleSince: 0, errand: null };
    const window = { start: Math.floor(view.start), end: Math.ceil(view.end), width: Math.ceil(view.width) };

    if (entry.isFresh) entry.staleSince = performance.now();
    entry.isFresh = JSON.stringify(entry.window) === JSON.stringify(window);
    this.keep(track, entry);
    if (entry.isFresh || entry.errand) return entry;

    const { signal } = entry.errand = new AbortController();
    (track.kind === PATH_KIND ? loadPath(track, window, signal) : this.load(track, window, signal)).then(items => {
      Object.assign(entry, { items, window, errand: null });
      this.onChange();
    });
    return entry;
  }

  /**
   * @param {Track} track
   * @param {Entry} entry
   */
  keep(track, entry) {
    this.entries.delete(track);
    this.entries.set(track, entry);
    if (this.entries.size <= TRACKS_KEPT) return;

    const [[oldest, { errand }]] = this.entries;
    errand?.abort();
    this.entries.delete(oldest);
  }

  /**
   * @param {Track} track
   * @param {Window} window
   * @param {AbortSignal} signal
   */
  async load(track, window, signal) {
    const rows = decodeBatch(await request('rows', { track: track.id, ...window, drawn: 1 }, signal), this.trace.schema);
    const items = rows.map(row => ({ ...spanOf(row), ...READINGS[track.kind](row, this.trace) }));

    // Only the counts of a bin tell it from one sample.
    if (track.kind === 'hiperf_data' && rows.some(row => row.sample_count > 1)) {
      items.forEach((item, i) => Object.assign(item, { value: rows[i].sample_count, dur: BIN_NS }));
    }
    await Promise.all([this.name(items, signal), labelWaits(track, items, window, signal)]);
    return items;
  }

  /**
   * @param {Item[]} items
   * @param {AbortSignal} signal
   */
  async name(items, signal) {
    if (this.names.size > 1e6) this.names.clear();
    const unknown = items.map(item => item.slice || 0).filter(id => id && !this.names.has(id));

    for (let i = 0; i < unknown.length; i += NAMES_AT_ONCE) {
      const ids = unknown.slice(i, i + NAMES_AT_ONCE);
      const names = await ask('names', { ids: ids.join() }, signal);
      ids.forEach((id, at) => this.names.set(id, names[at]));
    }
    for (const item of items) {
      if (item.slice) item.label = this.names.get(item.slice);
      item.colour = item.colour || colourOf(item.label || '');
    }
  }
}
