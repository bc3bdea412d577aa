// SPDX-License-Identifier: GPL-2.0-only
// The server's routes. They are relative, so each carries the page's token.

/**
 * @typedef {{id: number, kind: string, name: string, lanes: number, group?: string,
 *   unit?: string, cpu?: number, ipid?: number, itid?: number, tid?: number,
 *   thread?: string, least?: number, most?: number, end_ns?: number}} Track
 * @typedef {{ipid: number, pid: number, process: string, runs?: number,
 *   running_ns?: number}} Process
 * @typedef {[name: string, tid: number, ipid: number, states: number]} Thread
 * @typedef {{track: number, lane: number, start_ns: number, duration_ns: number,
 *   ipid?: number}} Place
 * @typedef {{file: string, duration_ns: number, schema: string[][], tracks: Track[],
 *   processes: Process[], threads: Thread[], gaps: [cpu: number, start: number, dur: number][],
 *   trigger: {place: Place, itid?: number, args: Json} | null}} Trace
 * @typedef {Record<string, any>} Json
 */

/**
 * @param {string} route
 * @param {Record<string, string | number>} parameters
 */
export async function request(route, parameters) {
  const query = new URLSearchParams(Object.entries(parameters).map(([key, value]) => [key, String(value)]));
  const response = await fetch(`api/${route}?${query}`);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {string} route
 * @param {Record<string, string | number>} parameters
 * @returns {Promise<any>}
 */
export async function ask(route, parameters = {}) {
  return (await request(route, parameters)).json();
}
