// SPDX-License-Identifier: GPL-2.0-only
// The critical path: a row of its own, and a line across the rows of its threads.

import { ask } from './api.js';
import { COLOURS, threadName } from './format.js';
import { theme } from './theme.js';

/** @typedef {import('./items.js').Item} Item */

export const PATH_KIND = 'path';
const THICKNESS = 4;
// Between legs that are both narrower than this, no step is drawn.
const STEP_PIXELS = 2;

/** @type {Record<string, [string, string]>} for a kind of leg, its words and its colour */
const KINDS = {
  running: ['running', COLOURS.running],
  cpu: ['waiting for a CPU', COLOURS.runnable],
  throttled: ['throttled', COLOURS.throttled],
  disk: ['waiting for the disk', COLOURS.io],
  timer: ['sleeping', '#a9bddd'],
  unknown: ['unknown', COLOURS.unknown],
  shared: ['serving other clients', '#a9bddd'],
  faults: ['in page faults', COLOURS.running],
};

/**
 * @param {import('./api.js').Track} track
 * @param {import('./items.js').Window} window
 * @param {AbortSignal} signal
 * @returns {Promise<Item[]>}
 */
export async function loadPath(track, { start, end, width }, signal) {
  /** @type {[start: number, dur: number, itid: number, kind: string, more?: import('./api.js').Json][]} */
  const legs = await ask('path', { ...track.about, from: start, to: end, width }, signal);

  return legs.map(([time, dur, itid, kind, more]) => {
    const [words, colour] = KINDS[kind] || [kind.replace('_', ' '), '#f3a6c8'];
    const label = more && [`${threadName(more)}:`, words, more.rival && `behind ${more.rival}`, more.object && `(${more.object})`];

    return { start: time, dur, strip: 0, itid, colour, label: label ? label.filter(Boolean).join(' ') : words };
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {import('./viewport.js').Viewport} view
 * @param {Item[]} legs in order
 * @param {Map<number | undefined, number>} heights by thread, where the line runs on its row
 * @param {import('./api.js').Json} about the subject, on whose row it begins and ends
 */
export function drawPath(context, view, legs, heights, { itid, start, end }) {
  const xOf = (/** @type {number} */ time) => Math.min(Math.max(view.x(time), -10), view.width + 10);
  /** @type {{x: number, y: number, width: number} | undefined} */
  let last;

  context.fillStyle = theme.path;
  for (const leg of [{ itid, start, dur: 0 }, ...legs, { itid, start: end, dur: 0 }]) {
    const x = xOf(leg.start), width = xOf(leg.start + leg.dur) - x, y = heights.get(leg.itid);
    if (y === undefined) continue;

    context.fillRect(x, y, Math.max(width, 1), THICKNESS);
    if (last && last.y !== y && x - last.x - last.width < STEP_PIXELS && Math.max(last.width, width) >= STEP_PIXELS) {
      context.fillRect(x - 0.75, Math.min(y, last.y), 1.5, Math.abs(y - last.y) + THICKNESS);
    }
    // Of the legs that lie between two wide ones, the steps reach as far as the farthest.
    const isPassing = last && width < STEP_PIXELS && x - last.x - last.width < STEP_PIXELS;
    if (!isPassing) last = { x, y, width };
  }
}
