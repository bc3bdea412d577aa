// SPDX-License-Identifier: GPL-2.0-only
// What was clicked: a slice, a thread's state, or a counter's value.

import { button, make } from './dom.js';
import { duration, measure, moment, stateOf, threadName } from './format.js';
import { whereOf } from './report.js';

/**
 * @typedef {import('./api.js').Json} Json
 * @typedef {[string, import('./dom.js').Child]} Fact
 * @typedef {(place: import('./api.js').Place) => unknown} Jump
 */

/** @param {Fact[]} facts */
function list(facts) {
  return make('dl', '', ...facts.filter(([, value]) => value).flatMap(([name, value]) => [make('dt', '', name), make('dd', '', value)]));
}

/**
 * @param {Json} detail
 * @param {Jump} jump
 */
function wakerOf({ waker, woken_by_interrupt }, jump) {
  if (!waker) return woken_by_interrupt && 'an interrupt';
  return waker.place ? button('link', () => jump(waker.place), `${threadName(waker)} →`) : threadName(waker);
}

/** @param {Json} wait */
function objectsOf({ object, object2, object3, object4, objects, object_type }) {
  const names = [object, object2, object3, object4].filter(Boolean);

  if (objects > names.length) names.push(`${objects} in all`);
  return object_type && !object.startsWith(object_type) ? `${object_type.replace('_', ' ')} ${object}` : names.join(', ');
}

/**
 * @param {HTMLElement} panel
 * @param {Json} detail
 * @param {Jump} jump
 */
export function showDetails(panel, detail, jump) {
  const { place, before, tid } = detail;
  const wait = before || detail;
  const task = tid !== undefined && threadName({ thread: detail.thread, tid });

  panel.replaceChildren(
    make('h2', '', detail.state ? `${task}: ${stateOf(detail.state)[0]}` : detail.name),
    make('div', 'columns',
      list([
        ['Value', 'value' in detail && measure(detail.value, detail.unit || '')],
        ['Start', moment(place.start_ns, 1)],
        ['Duration', place.duration_ns > 0 && duration(place.duration_ns) + (detail.unfinished ? ', until the trace ends' : '')],
        ['CPU', 'cpu' in detail && String(detail.cpu)],
        ['System call', wait.call],
        ['Waiting for', objectsOf(wait)],
        ['Client', wait.client],
        ['Owner', wait.owner && threadName(wait.owner)],
        ['Ended by', [wait.ended_by, wait.interrupt_name, wait.waker_call && `in ${wait.waker_call}`].filter(Boolean).join(' ')],
        ['Blocked in', detail.function],
        ['File', detail.file],
        ['Before this', before && `${whereOf(before)}, for ${duration(before.duration_ns)}`],
        ['Waited for the CPU', 'latency_ns' in detail && duration(detail.latency_ns)],
        ['Woken by', wakerOf(detail, jump)],
      ]),
      list([
        ['Thread', task],
        ['Process', 'pid' in detail && `${detail.process} ${detail.pid}`],
        ['Command', detail.cmdline],
        ['Cgroup', detail.cgroup],
      ]),
      list(Object.entries(detail.args || {}).map(([key, value]) =>
        [key, key.endsWith('_ns') && typeof value === 'number' ? duration(value) : String(value)])),
      detail.stack && make('ol', 'stack', ...[...detail.stack].reverse().map(name => make('li', '', name)))));
}
