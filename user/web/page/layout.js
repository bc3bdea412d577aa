// SPDX-License-Identifier: GPL-2.0-only
// Which tracks go under which heading, and how tall each line is.

import { ask } from './api.js';
import { duration } from './format.js';
import { isDrawn } from './items.js';

/**
 * What opens and closes has a key. The address lists the keys of those that are not as usual.
 * @typedef {import('./api.js').Track} Track
 * @typedef {{key: string, title: string, note: string, isUsuallyOpen: boolean, tracks: Track[] | null,
 *   ipid?: number, summary?: Track, inner?: Group}} Group
 * @typedef {{key: string, top: number, height: number, title: string, note: string, track?: Track,
 *   strips: number, isOpen?: boolean, isHeading?: boolean, isMinor?: boolean, isOnPath?: boolean}} Line
 * @typedef {{path: Track, itids: number[]}} Focus
 */

export const STRIP_HEIGHT = 19;
// A track with more shows only these, until it is opened.
const STRIPS_SHOWN = 16;
const HEADING_HEIGHT = 25;
const COUNTER_HEIGHT = 32;
const ON_PATH_HEIGHT = 28;
const OPEN_PROCESSES = 3;
const OPEN_CPUS_MAX = 16;
const OTHER_ROWS = 'all';
// These come before the processes, in this order, and the rest after.
const LEADING = ['Events', 'CPUs', 'Frequency and idle', 'Interrupts', 'CPU quota', 'Block requests', 'I/O', 'Frames', 'Samples'];
const OPEN = ['Events', 'CPUs', 'CPU quota'];
const FLAT = ['ebpf_data', 'hiperf_data', 'frame_data', 'process_startup_data', 'heap_files_data', 'process_data'];

/** @param {Track} track */
export const isCounter = track => 'most' in track;
/** @param {Track} track */
export const isFlat = track => FLAT.includes(track.kind);
/** @param {Track} track */
export const isStates = track => track.kind === 'process_thread_data';
/** @param {Track} track */
const isLoss = track => track.kind === 'process_func_data' && 'cpu' in track;
/** @param {Track} track */
const isRoutine = track => track.kind === 'process_startup_data' ||
  (isCounter(track) && /_kb$|^oom_score_adj$|^resident and swapped$/.test(track.name));
/** @param {Track} track */
const isProcessSamples = track => track.kind === 'hiperf_data' && !('tid' in track);

/** @param {Track} track */
function headingOf(track) {
  if (track.kind === 'cpu_data' || isLoss(track)) return 'CPUs';
  if (track.kind === 'irq_data') return 'Interrupts';
  if (track.kind === 'hiperf_data') return 'Samples';
  if ('cpu' in track) return 'Frequency and idle';
  return track.group || (isCounter(track) ? 'Counters' : 'Events');
}

/**
 * A thread's state, then its other tracks. Counters come last.
 * @param {Track} track
 */
const rankOf = track => [
  track.cpu || 0, Number(isCounter(track)), track.tid || 0, track.itid || 0,
  Number(!['process_thread_data', 'cpu_data'].includes(track.kind)), track.id];

/** @param {Track[]} tracks */
function ordered(tracks) {
  return tracks.filter(track => isDrawn(track) && track.kind !== 'process_data').sort((a, b) => {
    const other = rankOf(b);
    return rankOf(a).map((rank, i) => rank - other[i]).find(Boolean) || 0;
  });
}

/** @param {Track} track */
function titleOf(track) {
  if (isStates(track)) return { title: track.thread || 'thread', note: String(track.tid) };
  if (track.kind === 'cpu_data') return { title: `CPU ${track.cpu}`, note: '' };
  if ('cpu' in track) return { title: `CPU ${track.cpu}`, note: track.name.replace('_', ' ') };
  return { title: track.name, note: '', isMinor: 'tid' in track };
}

/**
 * @param {import('./api.js').Process} process
 * @param {number} rank
 * @returns {Group}
 */
function groupOf({ process, pid, ipid, runs, running_ns }, rank) {
  return {
    key: `p${ipid}`, title: process, note: running_ns ? `${pid} · ${duration(running_ns)}` : String(pid), ipid,
    isUsuallyOpen: rank < OPEN_PROCESSES, tracks: null,
    summary: runs ? { id: runs, kind: 'process_data', name: process, lanes: 1 } : undefined,
  };
}

export class Layout {
  /** @param {import('./api.js').Trace} trace */
  constructor(trace) {
    const tracks = ordered(trace.tracks);
    const others = [...new Set(tracks.map(headingOf))].filter(title => !LEADING.includes(title)).sort();
    const cpus = tracks.filter(track => track.kind === 'cpu_data').length;
    const all = [...LEADING, ...others].map((title, i) => ({
      key: `g${i}`, title, note: title === 'CPUs' ? String(cpus) : '', tracks: tracks.filter(track => headingOf(track) === title),
      isUsuallyOpen: OPEN.includes(title) && (title !== 'CPUs' || cpus <= OPEN_CPUS_MAX),
    }));
    const processes = [...trace.processes].sort((a, b) => (b.running_ns || 0) - (a.running_ns || 0)).map(groupOf);

    this.trace = trace;
    this.processes = new Map(processes.map(group => [group.ipid, group]));
    /** @type {Group[]} */
    this.groups = [...all.slice(0, LEADING.length), ...processes, ...all.slice(LEADING.length)]
      .filter(group => !group.tracks || group.tracks.length);
    /** @type {Set<string>} */
    this.flipped = new Set();
    /** @type {Focus | null} */
    this.focus = null;
    /** @type {Line[]} */
    this.lines = [];
    this.height = 0;
  }

  /**
   * @param {Group | undefined} group
   * @param {AbortSignal} signal
   */
  async load(group, signal) {
    if (!group || group.tracks) return;
    const tracks = ordered(await ask('tracks', { ipid: group.ipid }, signal)).filter(track => !isProcessSamples(track));
    const routine = tracks.filter(isRoutine);

    group.tracks = tracks.filter(track => !isRoutine(track));
    if (!routine.length) return;
    group.inner = { key: `m${group.ipid}`, title: 'Start-up and memory', note: '', isUsuallyOpen: false, tracks: routine };
  }

  /** @param {number} itid */
  groupOfThread(itid) {
    return this.processes.get(this.trace.threads[itid]?.[2]);
  }

  /**
   * With a focus, its threads come first and all else is under one heading.
   * @param {Focus | null} focus
   * @param {Set<string>} flipped
   * @param {AbortSignal} signal
   */
  async arrange(focus, flipped, signal) {
    const showsAll = !focus || flipped.has(OTHER_ROWS);
    const open = showsAll ? this.groups.filter(group => group.isUsuallyOpen !== flipped.has(group.key)) : [];
    const needed = new Set([...open, ...(focus?.itids || []).map(itid => this.groupOfThread(itid))]);

    await Promise.all([...needed].map(group => this.load(group, signal)));
    if (signal.aborted) return;
    Object.assign(this, { focus, flipped, lines: [], height: 0 });
    if (focus) {
      this.addFocus(focus);
      this.add({ key: OTHER_ROWS, title: 'All other rows', note: '', isHeading: true, isOpen: showsAll }, HEADING_HEIGHT);
    }
    if (showsAll) this.groups.forEach(group => this.addGroup(group, false));
  }

  /** @param {Focus} focus */
  addFocus({ path, itids }) {
    this.add({ key: 'path', title: 'Critical path', note: '', track: path, isHeading: true }, HEADING_HEIGHT);
    for (const itid of itids) {
      for (const track of (this.groupOfThread(itid)?.tracks || []).filter(each => each.itid === itid)) {
        const note = `${track.tid}${track.process === track.thread ? '' : ` of ${track.process}`}`;

        if (isStates(track)) this.add({ key: `f${track.id}`, ...titleOf(track), note, track, isOnPath: true }, ON_PATH_HEIGHT);
        else this.addTrack(track, 'f');
      }
    }
  }

  /**
   * @param {Track} track
   * @param {string} prefix of its key
   */
  addTrack(track, prefix) {
    const key = `${prefix}${track.id}`, lanes = isFlat(track) ? 1 : Math.max(track.lanes, 1);
    const isOpen = lanes > STRIPS_SHOWN ? this.flipped.has(key) : undefined;
    const strips = isOpen === false ? STRIPS_SHOWN : lanes;
    const deeper = strips < lanes ? { note: `${lanes - strips} deeper are hidden` } : {};

    this.add({ key, ...titleOf(track), ...deeper, track, strips, isOpen }, isCounter(track) ? COUNTER_HEIGHT : strips * STRIP_HEIGHT + 3);
  }

  /**
   * @param {Group} group
   * @param {boolean} isMinor
   */
  addGroup({ key, title, note, summary, isUsuallyOpen, tracks, inner }, isMinor) {
    const isOpen = isUsuallyOpen !== this.flipped.has(key);

    this.add({ key, title, note, track: summary, isOpen, isHeading: !isMinor, isMinor }, isMinor ? STRIP_HEIGHT + 3 : HEADING_HEIGHT);
    if (!isOpen) return;
    for (const track of tracks || []) this.addTrack(track, 't');
    if (inner) this.addGroup(inner, true);
  }

  /**
   * @param {Omit<Line, 'top' | 'height' | 'strips'> & {strips?: number}} line
   * @param {number} height
   */
  add(line, height) {
    this.lines.push({ strips: 1, ...line, top: this.height, height });
    this.height += height;
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    return this.lines.filter(line => line.top <= bottom && line.top + line.height > top);
  }

  /** @param {number} id of a track */
  lineOf(id) {
    return this.lines.find(line => line.track?.id === id);
  }

  /** @param {string} key */
  flip(key) {
    return this.flipped.has(key) ? [...this.flipped].filter(each => each !== key) : [...this.flipped, key];
  }

  /**
   * The keys to flip, with all that holds a place opened.
   * @param {import('./api.js').Place} place
   * @param {AbortSignal} signal
   */
  async opening({ track, lane, ipid }, signal) {
    const holds = (/** @type {Group | undefined} */ group) => group?.tracks?.some(each => each.id === track);
    const holder = this.processes.get(ipid) || this.groups.find(holds);
    const flipped = new Set(this.flipped), line = this.lineOf(track);

    if (lane >= STRIPS_SHOWN) flipped.add(line?.key || `t${track}`);
    if (line) return [...flipped];

    await this.load(holder, signal);
    if (this.focus) flipped.add(OTHER_ROWS);
    for (const group of [holder?.summary?.id !== track && holder, holds(holder?.inner) && holder?.inner]) {
      if (group && group.isUsuallyOpen) flipped.delete(group.key);
      else if (group) flipped.add(group.key);
    }
    return [...flipped];
  }
}
