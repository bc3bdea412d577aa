// SPDX-License-Identifier: GPL-2.0-only
// Which tracks go under which heading, and how tall each line is.

import { ask } from './api.js';
import { duration } from './format.js';
import { isDrawn } from './items.js';

/**
 * @typedef {import('./api.js').Track} Track
 * @typedef {{title: string, note: string, isOpen: boolean, tracks: Track[] | null,
 *   ipid?: number, summary?: Track, inner?: Group}} Group
 * @typedef {{top: number, height: number, title: string, note: string, group?: Group,
 *   track?: Track, isMinor?: boolean}} Line
 */

export const STRIP_HEIGHT = 18;
const STRIPS_MAX = 16;
const HEADING_HEIGHT = 25;
const COUNTER_HEIGHT = 30;
const OPEN_PROCESSES = 3;
// These come before the processes, in this order, and the rest after.
const LEADING = ['Events', 'CPUs', 'Frequency and idle', 'Interrupts', 'CPU quota', 'Block requests', 'I/O', 'Frames', 'Samples'];
const OPEN = ['Events', 'CPUs', 'CPU quota'];
const FLAT = ['ebpf_data', 'hiperf_data', 'frame_data', 'process_startup_data', 'heap_files_data'];

/** @param {Track} track */
export const isCounter = track => 'most' in track;
/** @param {Track} track */
const isLoss = track => track.kind === 'process_func_data' && 'cpu' in track;
/** @param {Track} track */
export const stripsOf = track => FLAT.includes(track.kind) ? 1 : Math.min(track.lanes, STRIPS_MAX);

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

/**
 * @param {Track} track
 * @param {number} top
 * @returns {Line}
 */
function lineOf(track, top) {
  const height = isCounter(track) ? COUNTER_HEIGHT : stripsOf(track) * STRIP_HEIGHT + 3;
  const line = { top, height, track, title: track.name, note: '', isMinor: 'tid' in track };

  if (track.kind === 'process_thread_data') return { ...line, title: track.thread || 'thread', note: String(track.tid), isMinor: false };
  if (track.kind === 'cpu_data') return { ...line, title: `CPU ${track.cpu}` };
  return 'cpu' in track ? { ...line, title: `CPU ${track.cpu}`, note: track.name.replace('_', ' ') } : line;
}

/**
 * @param {import('./api.js').Process} process
 * @returns {Group}
 */
function groupOf({ process, pid, ipid, runs, running_ns }) {
  return {
    title: process, note: running_ns ? `${pid} · ${duration(running_ns)}` : String(pid), ipid, isOpen: false, tracks: null,
    summary: runs ? { id: runs, kind: 'process_data', name: process, lanes: 1 } : undefined,
  };
}

export class Layout {
  /** @param {import('./api.js').Trace} trace */
  constructor(trace) {
    const tracks = ordered(trace.tracks);
    const others = [...new Set(tracks.map(headingOf))].filter(title => !LEADING.includes(title)).sort();
    /** @param {string[]} titles @returns {Group[]} */
    const groups = titles => titles.map(title => ({
      title, note: '', isOpen: OPEN.includes(title), tracks: tracks.filter(track => headingOf(track) === title),
    })).filter(group => group.tracks.length);

    this.processes = [...trace.processes].sort((a, b) => (b.running_ns || 0) - (a.running_ns || 0)).map(groupOf);
    this.groups = [...groups(LEADING), ...this.processes, ...groups(others)];
    /** @type {Line[]} */
    this.lines = [];
    this.height = 0;
  }

  async openBusiest() {
    await Promise.all(this.processes.slice(0, OPEN_PROCESSES).map(group => this.setOpen(group, true)));
    this.arrange();
  }

  /**
   * @param {Group} group
   * @param {boolean} isOpen
   */
  async setOpen(group, isOpen) {
    group.isOpen = isOpen;
    if (!group.tracks) {
      const tracks = ordered(await ask('tracks', { ipid: group.ipid || 0 })).filter(track => !isProcessSamples(track));
      const routine = tracks.filter(isRoutine);

      group.tracks = tracks.filter(track => !isRoutine(track));
      if (routine.length) group.inner = { title: 'Start-up and memory', note: '', isOpen: false, tracks: routine };
    }
    this.arrange();
  }

  arrange() {
    this.lines = [];
    this.height = 0;
    for (const group of this.groups) this.addGroup(group, false);
  }

  /**
   * @param {Group} group
   * @param {boolean} isMinor
   */
  addGroup(group, isMinor) {
    const { title, note, summary } = group;

    this.add({ top: this.height, height: isMinor ? STRIP_HEIGHT + 3 : HEADING_HEIGHT, title, note, group, track: summary, isMinor });
    if (!group.isOpen) return;
    for (const track of group.tracks || []) this.add(lineOf(track, this.height));
    if (group.inner) this.addGroup(group.inner, true);
  }

  /** @param {Line} line */
  add(line) {
    this.lines.push(line);
    this.height += line.height;
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    return this.lines.filter(line => line.top <= bottom && line.top + line.height > top);
  }

  /**
   * Opens whatever holds it.
   * @param {{track: number, ipid?: number}} place
   */
  async reveal({ track, ipid }) {
    const holder = this.groups.find(group => ipid === undefined ?
      (group.tracks || []).some(each => each.id === track) : group.ipid === ipid);
    if (holder && !(holder.summary && holder.summary.id === track)) await this.setOpen(holder, true);
    return this.lines.find(line => line.track && line.track.id === track);
  }
}
