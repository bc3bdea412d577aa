// SPDX-License-Identifier: GPL-2.0-only
// What is selected: a slice, a thread's state, a counter's value or a gap.

import { button, fill, keyed, make } from './dom.js';
import { count, duration, measure, moment, objectsOf, processName, size, stateOf, threadName, waitText } from './format.js';

/**
 * @typedef {import('./api.js').Json} Json
 * @typedef {[string, import('./dom.js').Child]} Fact
 * @typedef {import('./page.js').Page} Page
 */

/** @param {Fact[]} facts */
function list(facts) {
  return make('dl', '', ...facts.filter(([, value]) => value).flatMap(([name, value]) => [make('dt', '', name), make('dd', '', value)]));
}

/** @param {Json} detail */
function titleOf(detail) {
  if (detail.gap) return `CPU ${detail.cpu}: Unknown`;
  return detail.state ? `${threadName(detail)}: ${stateOf(detail.state)[0]}` : detail.name;
}

/**
 * @param {Json} detail
 * @param {Page} page
 * @returns {Fact[]}
 */
function waitFacts(detail, page) {
  const { place, before, waker, itid } = detail, wait = before || detail;
  /** @type {(key: string, text: string, target: import('./api.js').Parameters) => HTMLElement} */
  const link = (key, text, target) => keyed(key, button('link', () => page.visit(target, true), text));

  return [
    ['Woken by', waker?.place ? link('waker', `${threadName(waker)} →`, { itid: waker.itid, time: waker.place.start_ns }) :
      waker ? threadName(waker) : detail.woken_by_interrupt && 'an interrupt'],
    ['Before this', before && link('before', `${waitText(before)}, for ${duration(before.duration_ns)}`,
      { itid, time: before.start_ns, duration: before.duration_ns })],
    ['Waiting for', !before && objectsOf(wait)],
    ['System call', !before && wait.call],
    ['Client', wait.client],
    ['Owner', wait.owner && link('owner', threadName(wait.owner), { itid: wait.owner.itid, time: wait.start_ns ?? place.start_ns })],
    ['Ended by', [wait.ended_by, wait.interrupt_name, wait.waker_call && `in ${wait.waker_call}`].filter(Boolean).join(' ')],
    ['Blocked in', detail.function],
    ['File', detail.file],
    ['Waited for the CPU', 'latency_ns' in detail && duration(detail.latency_ns)],
  ];
}

/**
 * @param {Json} detail
 * @param {Page} page
 * @returns {Fact[]}
 */
function factsOf(detail, page) {
  const { place, itid } = detail;
  const thread = itid && !detail.state && button('link', () => page.visit({ itid, time: place.start_ns }, true), threadName(detail));

  return [
    ['Value', 'value' in detail && measure(detail.value, detail.unit || '')],
    ['Events lost', detail.gap && (detail.lost ? count(detail.lost) : 'the trace does not say')],
    ['Duration', place.duration_ns > 0 && duration(place.duration_ns) + (detail.unfinished ? ', and its end is not in the trace' : '')],
    ...waitFacts(detail, page),
    ...Object.entries(detail.written_bytes || {}).map(([path, bytes]) =>
      /** @type {Fact} */ (['Wrote', `${size(bytes)} to ${path || 'other files'}`])),
    ...Object.entries(detail.args || {}).map(([key, value]) =>
      /** @type {Fact} */ ([key, key.endsWith('_ns') && typeof value === 'number' ? duration(value) : String(value)])),
    ['Start', moment(place.start_ns, 1)],
    ['CPU', 'cpu' in detail && !detail.gap && String(detail.cpu)],
    ['Thread', thread],
    ['Process', 'pid' in detail && processName(detail)],
    ['Command', detail.cmdline],
    ['Cgroup', detail.cgroup],
  ];
}

/**
 * @param {Json} detail
 * @param {Page} page
 */
function actionsOf(detail, page) {
  const { address, range } = page;
  const hasLength = detail.itid > 0 && detail.place.duration_ns > 0 && !('value' in detail);

  return make('div', 'choices',
    (hasLength || (range && detail.itid > 0)) &&
      keyed('explain', button('pill strong', () => page.explainSelection(), range ? 'Explain this thread in the range' : 'Explain this')),
    hasLength && !detail.state &&
      keyed('like', button('pill', () => address.go({ slice: detail.name, finding: null }), 'Findings for such slices')),
    detail.pid > 0 && keyed('pid', button('pill', () => address.go({ pid: detail.pid, finding: null }), 'Findings for this process')));
}

/**
 * @param {HTMLElement} panel
 * @param {Json} detail
 * @param {Page} page
 */
export function showDetails(panel, detail, page) {
  const weight = detail.state || detail.place.duration_ns > 0 ? 'off-cpu' : 'cpu';
  const frame = (/** @type {string} */ name) => make('li', '',
    button('link', () => page.address.go({ panel: 'flame', weight, match: name, focus: null, callee: null }), name));

  fill(panel,
    make('h2', '', titleOf(detail)),
    actionsOf(detail, page),
    list(factsOf(detail, page)),
    detail.stack && make('ol', 'stack', ...[...detail.stack].reverse().map(frame)));
}
