// SPDX-License-Identifier: GPL-2.0-only
// A flame graph, of the selected range or the whole trace. The server folds what is too narrow.

import { button, byId, fill, hint, keyed, make } from './dom.js';
import { colourOf, duration, percent, plural, size } from './format.js';
import { table } from './tables.js';

/**
 * @typedef {import('./api.js').Json} Json
 * @typedef {import('./page.js').Page} Page
 * @typedef {{key: string, title: string, option: string, format: (weight: number) => string}} Weight
 */

const FRAME_HEIGHT = 19;
const CRUMBS_MAX = 9;
/** @type {Weight[]} */
const WEIGHTS = [
  { key: 'cpu', title: 'On CPU', option: '--profile', format: weight => plural(weight, 'sample') },
  { key: 'off-cpu', title: 'Off CPU', option: '--off-cpu', format: duration },
  { key: 'heap', title: 'Heap', option: '--heap', format: size },
  { key: 'peak', title: 'Heap at its peak', option: '--heap', format: size },
];

/** @param {Page} page */
export function weightOf({ address, trace }) {
  return WEIGHTS.find(each => each.key === address.text('weight')) || WEIGHTS.find(each => trace.profiles[each.key]) || WEIGHTS[0];
}

/**
 * Gives each frame its children, heaviest first, and its place.
 * @param {Json[]} frames each after its parent
 */
function arrange(frames) {
  frames.forEach((frame, i) => {
    Object.assign(frame, { children: [], above: i ? frames[frame.parent] : null, left: 0, depth: 0 });
    frame.above?.children.push(frame);
  });
  for (const frame of frames) {
    frame.children.sort((/** @type {Json} */ a, /** @type {Json} */ b) => b.weight - a.weight);
    frame.filled = frame.children.reduce((/** @type {number} */ left, /** @type {Json} */ child) => {
      Object.assign(child, { left, depth: frame.depth + 1 });
      return left + child.weight;
    }, frame.left);
  }
}

/**
 * @param {Json} frame
 * @returns {number[]} the ids of the names from the focus down to it
 */
function wayTo(frame) {
  const ids = [];
  for (; frame.above; frame = frame.above) ids.unshift(frame.id);
  return ids;
}

/**
 * @param {KeyboardEvent} event
 * @param {Json} frame
 */
function moveFrom(event, frame) {
  const siblings = frame.above?.children || [], at = siblings.indexOf(frame);
  const neighbours = { ArrowUp: frame.above, ArrowDown: frame.children[0], ArrowLeft: siblings[at - 1], ArrowRight: siblings[at + 1] };

  if (!(event.key in neighbours)) return;
  event.preventDefault();
  neighbours[/** @type {keyof neighbours} */ (event.key)]?.box.focus();
}

/**
 * @param {Json} flame
 * @param {Page} page
 */
function graphOf({ frames, total }, page) {
  const { format } = weightOf(page), focus = page.address.numbers('focus'), [root] = frames;
  const graph = make('div', `flames${page.address.text('match') ? ' searched' : ''}`);
  let depths = 0;
  /** @type {(box: HTMLElement, left: number, weight: number, depth: number, title: string) => void} */
  const place = (box, left, weight, depth, title) => {
    Object.assign(box.style, {
      left: `${100 * left / root.weight}%`, width: `${100 * weight / root.weight}%`, top: `${depth * FRAME_HEIGHT}px`,
    });
    box.title = `${title}\n${format(weight)}, ${percent(weight / total)} of all`;
    depths = Math.max(depths, depth + 1);
    graph.append(box);
  };

  arrange(frames);
  for (const frame of frames) {
    const name = frame.id ? frame.name : frame === root ? 'all' : '[unknown]';
    const zoom = () => page.address.go({ focus: frame === root ? focus.slice(0, -1) : [...focus, ...wayTo(frame)] });

    frame.box = button(frame.matches ? 'match' : '', zoom, `${name} (${percent(frame.weight / total)})`);
    frame.box.tabIndex = frame === root ? 0 : -1;
    frame.box.dataset.key = 'frame';
    frame.box.style.backgroundColor = colourOf(name);
    frame.box.onkeydown = (/** @type {KeyboardEvent} */ event) => moveFrom(event, frame);
    place(frame.box, frame.left, frame.weight, frame.depth, name);
    if (!frame.folded) continue;
    place(make('div', `folded${frame.folds_a_match ? ' match' : ''}`, 'narrower frames'), frame.filled, frame.folded, frame.depth + 1,
      `Frames too narrow to draw. Zoom into ${name} for more.`);
  }
  graph.style.height = `${depths * FRAME_HEIGHT}px`;
  return graph;
}

/**
 * The way back, and what can be done with the frame in focus.
 * @param {Json} flame
 * @param {Page} page
 */
function crumbsOf({ focus, callee, frames: [root] }, page) {
  const { address } = page, ids = address.numbers('focus'), { key, format } = weightOf(page);
  const crumbs = [
    button('link', () => address.go({ focus: null, callee: null }), 'all'),
    callee && button('link', () => address.go({ focus: null }), `callers of ${callee}`),
    ...focus.map((/** @type {string} */ name, /** @type {number} */ i) =>
      button('link', () => address.go({ focus: ids.slice(0, i + 1) }), name)),
  ].filter(Boolean);

  if (crumbs.length > CRUMBS_MAX) crumbs.splice(2, crumbs.length - CRUMBS_MAX, '…');
  return root.id > 0 && make('div', 'choices',
    make('span', '', ...crumbs.flatMap((crumb, i) => [i > 0 && (callee && i > 1 ? ' ‹ ' : ' › '), crumb])),
    make('span', 'hint', callee ? format(root.weight) : `${format(root.weight)}, and ${format(root.self)} in itself`),
    keyed('callers', button('pill', () => address.go({ callee: root.id, focus: null }), 'Callers')),
    keyed('show', button('pill', () => page.visit({ kind: key === 'peak' ? 'heap' : key, name: root.name }), 'Show on the timeline')));
}

/** @param {Json | undefined} lines the costs of the function in focus, wherever it was called from */
function linesOf(lines) {
  const rows = (lines?.functions || []).flatMap((/** @type {Json} */ each) =>
    each.lines.map((/** @type {Json} */ line) => ({ ...line, source: each.source })));
  const share = (/** @type {string} */ key) => (/** @type {Json} */ row) => percent(row[key] / lines?.total);

  return table(rows, [
    ['Its hottest lines, from all callers', row => `${row.source}:${row.line}`],
    ['Self', share('self'), 'figure'], ['Total', share('total'), 'figure'],
  ], () => null);
}

/**
 * @param {Json} flame
 * @param {Page} page
 */
function summaryOf({ total, matched }, page) {
  const { key, format, option } = weightOf(page);
  const scope = page.range ? 'the selection' : 'the trace';

  if (!page.trace.profiles[key]) return `This trace has no such profile. It comes from: ringside record ${option}`;
  if (!total) return key === 'heap' ? `No heap grew in ${scope}.` : `There is nothing of that kind in ${scope}.`;
  return `${format(total)} in ${scope}${page.address.text('match') && `; ${format(matched)} (${percent(matched / total)}) match`}`;
}

/**
 * @param {Json} flame
 * @param {Page} page
 */
export function showFlame(flame, page) {
  const match = /** @type {HTMLInputElement} */ (byId('match'));

  if (document.activeElement !== match) match.value = page.address.text('match');
  match.oninput = () => page.address.note({ match: match.value.trim() });
  fill(byId('weights'), ...WEIGHTS.map(weight => {
    const choice = button('pill', () => page.address.go({ weight: weight.key, focus: null, callee: null }), weight.title);
    choice.setAttribute('aria-current', String(weight === weightOf(page)));
    return keyed(weight.key, choice);
  }));
  byId('flame-summary').textContent = summaryOf(flame, page);
  fill(byId('flame-body'), crumbsOf(flame, page), linesOf(flame.lines),
    flame.frames[0].weight > 0 && graphOf(flame, page), ...flame.notes.map(hint));
}
