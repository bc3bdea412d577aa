// SPDX-License-Identifier: GPL-2.0-only
// The server's routes. They are relative, so each carries the page's token.

import { byId } from './dom.js';

/**
 * @typedef {{id: number, kind: string, name: string, lanes: number, group?: string,
 *   unit?: string, cpu?: number, ipid?: number, itid?: number, tid?: number,
 *   thread?: string, process?: string, least?: number, most?: number, end_ns?: number,
 *   about?: Parameters}} Track
 * @typedef {{ipid: number, pid: number, process: string, runs?: number,
 *   running_ns?: number}} Process
 * @typedef {[name: string, tid: number, ipid: number, states: number]} Thread
 * @typedef {{track: number, lane: number, start_ns: number, duration_ns: number,
 *   ipid?: number}} Place
 * @typedef {{file: string, duration_ns: number, schema: string[][], tracks: Track[],
 *   processes: Process[], threads: Thread[], gaps: [cpu: number, start: number, dur: number][],
 *   trigger: {name: string, place: Place, itid?: number, args: Json} | null, events: number,
 *   profiles: Record<string, boolean>, old_file?: string}} Trace
 * @typedef {Record<string, string | number | undefined>} Parameters
 * @typedef {Record<string, any>} Json
 */

// A request that takes longer is taken for lost. Each new try gets twice as long.
const PATIENCE_MS = 3000;
const RETRY_MS = 500;
const WAITING_SHOWN_MS = 300;
// From here up, a status is the server's or a tunnel's passing trouble.
const HTTP_BAD_GATEWAY = 502;

export class Refusal extends Error {}

/** @type {Set<{since: number, hasFailed: boolean}>} */
const waiting = new Set();

function showStatus() {
  const all = [...waiting];
  const hasFailed = all.some(each => each.hasFailed);

  document.body.dataset.requests = String(all.length);
  byId('status').classList.toggle('failing', hasFailed);
  byId('status').textContent = hasFailed ? 'Waiting: ringside view does not answer. Its terminal may say why.' :
    all.some(each => performance.now() - each.since >= WAITING_SHOWN_MS) ? 'Waiting for an answer…' : '';
}

/** @param {number} ms */
export const pause = ms => new Promise(resolve => setTimeout(resolve, ms));

/**
 * @param {string} url
 * @param {number} patience
 * @param {AbortSignal | undefined} signal
 * @returns {Promise<ArrayBuffer | null>} null if it is worth another try
 */
async function attempt(url, patience, signal) {
  const stop = new AbortController(), abort = () => stop.abort();
  const timer = patience < Infinity ? setTimeout(abort, patience) : 0;

  signal?.addEventListener('abort', abort);
  try {
    const response = await fetch(url, { signal: stop.signal });
    if (response.ok) return await response.arrayBuffer();
    if (response.status >= HTTP_BAD_GATEWAY) return null;
    throw new Refusal(await response.text());
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return null;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

/**
 * Tries until it has an answer or a refusal. Once `signal` is aborted, it gives neither.
 * @param {string} route
 * @param {Parameters} parameters
 * @param {AbortSignal} [signal]
 */
export async function request(route, parameters, signal) {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? '') !== '');
  const url = `api/${route}?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
  const entry = { since: performance.now(), hasFailed: false };
  const timer = setTimeout(showStatus, WAITING_SHOWN_MS + 10);

  waiting.add(entry);
  showStatus();
  try {
    for (let patience = route === 'sql' ? Infinity : PATIENCE_MS; ;) {
      const start = performance.now();
      const body = signal?.aborted ? null : await attempt(url, patience, signal);

      if (signal?.aborted) throw new DOMException('overtaken', 'AbortError');
      if (body) return body;
      if (performance.now() - start >= patience) patience *= 2;
      else entry.hasFailed = true;
      showStatus();
      await pause(RETRY_MS);
    }
  } finally {
    clearTimeout(timer);
    waiting.delete(entry);
    showStatus();
  }
}

/**
 * @param {string} route
 * @param {Parameters} parameters
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function ask(route, parameters = {}, signal = undefined) {
  return JSON.parse(new TextDecoder().decode(await request(route, parameters, signal)));
}

/** Of several errands with one purpose, only the last may finish. */
export class Latest {
  constructor() {
    this.control = new AbortController();
  }

  next() {
    this.control.abort();
    this.control = new AbortController();
    return this.control.signal;
  }
}
