// SPDX-License-Identifier: GPL-2.0-only
// Keeps the timeline and the panels as the address says, and turns clicks into new addresses.

import { Latest, Refusal, ask } from './api.js';
import { showDetails } from './details.js';
import { showDiff } from './diff.js';
import { byId, fill, make } from './dom.js';
import { markFinding, showFindings } from './findings.js';
import { showFlame, weightOf } from './flame.js';
import { isWaiting } from './format.js';
import { PATH_KIND } from './path.js';
import { inTheGap, showReport } from './report.js';
import { showQuery, showResults } from './sql.js';
import { showSyscalls } from './syscalls.js';
import { setTheme } from './theme.js';
import { Timeline } from './timeline.js';
import { showWhy } from './why.js';

/**
 * @typedef {import('./api.js').Json} Json
 * @typedef {import('./api.js').Place} Place
 * @typedef {import('./address.js').Changes} Changes
 */

// A path's window is so many times as long as the path.
const PATH_ROOM = 1.12;
// A snapshot with no alarm opens on so much time around its trigger.
const AROUND_TRIGGER_NS = 2e8;
const NOTICE_MS = 5000;

/** @param {Place} place as the address has it */
const placed = place => [place.track, place.lane, place.start_ns];

/** A part of the page that follows some keys of the address. While it waits, it is marked as busy. */
class Part {
  /**
   * @param {string[]} keys
   * @param {string[]} ids of its elements. A mistake is told in the first.
   * @param {(signal: AbortSignal) => Promise<unknown>} update
   */
  constructor(keys, ids, update) {
    this.keys = keys;
    this.elements = ids.map(byId);
    this.update = update;
    this.latest = new Latest();
    /** @type {string | null} */
    this.shown = null;
    this.done = Promise.resolve();
  }

  /** @param {import('./address.js').Address} address */
  follow(address) {
    const wanted = JSON.stringify(this.keys.map(key => address.text(key)));
    if (wanted === this.shown) return;
    this.shown = wanted;
    this.done = this.run(this.latest.next());
  }

  /** @param {AbortSignal} signal */
  async run(signal) {
    this.elements.forEach(element => element.setAttribute('aria-busy', 'true'));
    try {
      await this.update(signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Refusal) || !this.elements.length) throw error;
      fill(this.elements[0], make('p', 'mistake', error.message));
    }
    if (!signal.aborted) this.elements.forEach(element => element.setAttribute('aria-busy', 'false'));
  }
}

export class Page {
  /**
   * @param {import('./api.js').Trace} trace
   * @param {import('./address.js').Address} address
   */
  constructor(trace, address) {
    this.trace = trace;
    this.address = address;
    this.timeline = new Timeline(trace, address);
    this.panels = ['why', 'report', 'flame', 'syscalls', 'sql', ...trace.old_file ? ['diff'] : []];
    /** Of the clicks that wait for an answer, the last wins. */
    this.intent = new Latest();
    /** @type {Json | null} */
    this.report = null;
    /** @type {Json | null} */
    this.detail = null;
    /** @type {import('./layout.js').Focus | null} */
    this.focus = null;
    /** @type {import('./timeline.js').Found | null} what the selection was made from, if it was clicked */
    this.picked = null;

    this.parts = {
      theme: new Part(['theme'], [], async () => setTheme(address.text('theme'))),
      range: new Part(['range'], [], async () => this.timeline.range = this.range),
      report: new Part(['range', 'pid', 'slice'], ['findings', 'report'], signal => this.updateReport(signal)),
      why: new Part(['why'], ['why'], signal => this.updatePath(signal)),
      rows: new Part(['why', 'rows', 'flip'], [], signal => this.updateRows(signal)),
      details: new Part(['at', 'range'], ['details'], signal => this.updateDetails(signal)),
    };
    /** @type {Record<string, Part>} these wait until their panel is shown */
    this.lazy = {
      flame: new Part(['range', 'weight', 'focus', 'callee', 'match'], ['flame-body', 'flame-summary'], async signal => {
        const [callee] = address.numbers('callee'), focus = address.numbers('focus').join(), match = address.text('match');
        showFlame(await ask('flame', { ...this.range, weight: weightOf(this).key, focus, callee, match }, signal), this);
      }),
      syscalls: new Part(['range'], ['syscalls'], async signal =>
        showSyscalls(byId('syscalls'), await ask('syscalls', { ...this.range }, signal), this)),
      sql: new Part(['sql'], ['results'], async signal => {
        showQuery(address.text('sql'));
        if (address.text('sql')) showResults(await ask('sql', { text: address.text('sql') }, signal), this);
      }),
      diff: new Part(['slice'], ['diff'], async signal =>
        showDiff(byId('diff'), await ask('diff', { slice: address.text('slice') }, signal), this)),
    };

    address.onChange = () => this.follow();
    address.onLeave = () => {
      this.intent.next();
      this.picked = null;
      if (!this.timeline.isArranging) this.timeline.scrollTo(address.numbers('top')[0] || 0);
    };
  }

  get range() {
    const [start, end] = this.address.numbers('range', 2);
    return start <= end ? { start, end } : null;
  }

  get panel() {
    return this.panels.find(name => name === this.address.text('panel')) || 'report';
  }

  follow() {
    const { address, panel } = this;

    for (const name of this.panels) {
      byId(name).hidden = name !== panel;
      byId(`${name}-tab`).setAttribute('aria-selected', String(name === panel));
    }
    for (const part of [...Object.values(this.parts), this.lazy[panel]]) part?.follow(address);
    markFinding(byId('findings'), address.text('finding'));
    this.timeline.followWindow();
    this.timeline.invalidate();
  }

  /** @param {AbortSignal} signal */
  async updateReport(signal) {
    const [pid] = this.address.numbers('pid');

    this.report = null;
    const report = this.report = await ask('report', { ...this.range, pid, slice: this.address.text('slice') }, signal);
    showFindings(byId('findings'), report, this);
    markFinding(byId('findings'), this.address.text('finding'));
    showReport(byId('report'), report, target => this.visit(target));
  }

  /** @param {AbortSignal} signal */
  async updatePath(signal) {
    const [itid, start, end, async] = this.address.numbers('why', 3), about = { itid, start, end, async };

    this.focus = null;
    const trail = itid ? await ask('explain', about, signal) : null;
    this.focus = trail && { path: { id: -1, kind: PATH_KIND, name: 'Critical path', lanes: 1, about }, itids: trail.threads };
    showWhy(byId('why'), trail, this);
  }

  /** @param {AbortSignal} signal */
  async updateRows(signal) {
    const { address, timeline } = this;

    timeline.isArranging = true;
    byId('stage').setAttribute('aria-busy', 'true');
    await this.parts.why.done;
    const focus = this.focus && { ...this.focus, itids: [...new Set([...this.focus.itids, ...address.numbers('rows')])] };
    await timeline.layout.arrange(focus, new Set(address.text('flip').split(',').filter(Boolean)), signal);
    if (signal.aborted) return;
    timeline.scrollTo(address.numbers('top')[0] || 0);
    timeline.isArranging = false;
    byId('stage').setAttribute('aria-busy', 'false');
  }

  /** @param {AbortSignal} signal */
  async updateDetails(signal) {
    const [track, lane, time] = this.address.numbers('at', 3);

    this.detail = this.timeline.selected = null;
    const detail = this.detail = track ? await ask('detail', { track, lane, time }, signal) : null;
    if (!detail && byId('details').contains(document.activeElement)) byId('stage').focus();
    byId('details').hidden = !detail;
    this.timeline.selected = detail?.place;
    this.timeline.invalidate();
    if (detail) showDetails(byId('details'), detail, this);
  }

  /** With nothing in the address, opens on the first finding if that is an alarm. */
  async open() {
    const isFresh = this.address.isEmpty, { trigger } = this.trace;

    this.follow();
    await this.parts.report.done;
    if (!isFresh || !this.address.isEmpty) return;
    if (this.report?.findings[0]?.alarm && 'start_ns' in this.report.findings[0]) return this.choose(0, 'note');
    if (!trigger) return;

    const around = Math.max(AROUND_TRIGGER_NS, 3 * (trigger.args.waited_ns || 0));
    await this.jump(trigger.place, { window: this.timeline.view.around(trigger.place.start_ns - around * 0.75, around, 1) }, 'note');
  }

  /**
   * Selects a place and brings it into view.
   * @param {Place} place
   * @param {Changes} more
   * @param {'go' | 'note'} how
   */
  async jump(place, more = {}, how = 'go') {
    const { address, timeline } = this, signal = this.intent.next();

    this.picked = null;
    address[how]({ at: placed(place), window: timeline.view.around(place.start_ns, place.duration_ns), ...more });
    await this.parts.rows.done;
    await this.parts.details.done;
    if (signal.aborted) return;

    // Beside a path, one more thread is all that it takes.
    const itid = this.focus && !timeline.layout.lineOf(place.track) && this.detail?.itid;
    if (itid) address.note({ rows: [...address.numbers('rows'), itid] });
    await this.parts.rows.done;
    const flip = await timeline.layout.opening(place, signal);
    if (signal.aborted) return;
    address.note({ flip: flip.join() });
    await this.parts.rows.done;

    const line = !signal.aborted && timeline.layout.lineOf(place.track);
    if (!line) return;
    timeline.cursor = line.key;
    timeline.scrollToLine(line, place.lane);
  }

  /**
   * @param {import('./api.js').Parameters} target as for the route "locate"
   * @param {boolean} staysIfSeen the window does not move if the target is in it
   */
  async visit(target, staysIfSeen = false) {
    const detail = await ask('locate', { ...this.range, ...target }, this.intent.next());
    if (!detail) return this.notice('That has no place on the timeline.');

    const { start_ns, duration_ns } = detail.place, { view } = this.timeline;
    const isSeen = start_ns <= view.end && start_ns + duration_ns >= view.start;
    await this.jump(detail.place, staysIfSeen && isSeen ? { window: this.address.text('window') } : {});
  }

  /** @param {import('./timeline.js').Found} found */
  async pick(found) {
    const { track, item, isGap } = found, signal = this.intent.next();
    const time = item.start + (isGap || track.kind === PATH_KIND ? Math.floor(item.dur / 2) : 0);

    this.picked = found;
    if (track.kind === PATH_KIND && !item.itid) return this.notice('That is on another machine, which view --machine shows.');
    const isExact = track.kind !== PATH_KIND && track.kind !== 'hiperf_data' && track.kind !== 'ebpf_data';
    const detail = isExact ? await ask('detail', { track: track.id, lane: item.strip, time }, signal) :
      await ask('locate', item.itid ? { itid: item.itid, time } : { track: track.id, time, duration: item.dur }, signal);

    if (!detail) return this.notice('The trace says no more of that.');
    this.address.go({ at: placed(detail.place) });
    if (track.kind !== PATH_KIND) this.timeline.cursor = this.timeline.layout.lineOf(track.id)?.key || '';
  }

  /**
   * What to select for a stretch: the slice or state that it is, or else the wait that ends it.
   * @param {number} itid
   * @param {number} time
   * @param {number} duration
   */
  async standingFor(itid, time, duration) {
    const signal = this.intent.next(), whole = await ask('locate', { itid, time, duration }, signal);
    if (whole?.place.duration_ns >= duration) return whole;

    const last = await ask('locate', { itid, time: time + duration - 1 }, signal);
    return last?.state && isWaiting(last.state) ? last : null;
  }

  /**
   * Shows the critical path of a thread's stretch of time.
   * @param {Json} stretch
   * @param {Changes} more
   * @param {'go' | 'note'} how
   */
  async explain({ itid, start_ns, duration_ns, async }, more = {}, how = 'go') {
    const detail = 'at' in more ? null : await this.standingFor(itid, start_ns, duration_ns);

    this.picked = null;
    this.address[how]({
      why: [itid, start_ns, start_ns + duration_ns, ...async ? [1] : []], panel: 'why', finding: null, rows: null, flip: null, top: null,
      window: this.timeline.view.around(start_ns, duration_ns, PATH_ROOM),
      at: detail && placed(detail.place), ...more,
    });
  }

  /**
   * A finding's worst instance, with the whole of the waits at its ends: what ended them explains it.
   * A serial step shows only against the rest of its job.
   * @param {Json} finding
   */
  async stretchOf({ kind, itid, start_ns, duration_ns }) {
    const { report } = this, signal = this.intent.next();
    if (kind === 'serial' && report?.subject.itid) return { ...report, itid: report.subject.itid };

    const times = [start_ns, start_ns + duration_ns - 1];
    const [first, last] = await Promise.all(times.map(time => ask('locate', { itid, time }, signal)));
    const isWait = (/** @type {Json | null} */ detail) => detail?.state && isWaiting(detail.state);
    const start = isWait(first) ? first.place.start_ns : start_ns;

    return { itid, start_ns: start, duration_ns: (isWait(last) ? last.place.start_ns + last.place.duration_ns : times[1] + 1) - start };
  }

  /**
   * @param {number} index of a finding
   * @param {'go' | 'note'} how
   */
  async choose(index, how = 'go') {
    const finding = this.report?.findings[index];
    if (!finding) return;

    // A deadlock's threads, and a culprit, need not be on the path of its worst instance.
    const isDeadlock = ['deadlock', 'hang'].includes(finding.kind);
    const rows = [...isDeadlock ? finding.chain : [], finding.culprit].map(task => task?.itid).filter(Boolean);
    if (finding.itid && finding.duration_ns) return this.explain(await this.stretchOf(finding), { finding: index, rows }, how);

    const target = finding.kind === 'loss' ? inTheGap(this.report?.losses[0]) : finding.itid ?
      { itid: finding.itid, time: finding.start_ns } : { ipid: finding.ipid, end: finding.start_ns };
    const detail = await ask('locate', target, this.intent.next());
    if (detail) await this.jump(detail.place, { finding: index, why: null, rows: null }, how);
    else this.address[how]({ finding: index, window: this.timeline.view.around(finding.start_ns, finding.duration_ns) });
  }

  /** With a range: the selected thread in it, or else its first finding. Without: what is selected. */
  async explainSelection() {
    const signal = this.intent.next();

    await this.parts.details.done;
    await (this.range && this.parts.report.done);
    if (signal.aborted) return;

    const { range, detail } = this, at = this.address.text('at');
    if (range && detail?.itid) return this.explain({ ...detail, start_ns: range.start, duration_ns: range.end - range.start }, { at });
    if (range && 'start_ns' in (this.report?.findings[0] || {})) return this.choose(0);
    if (!range && detail?.itid && detail.place.duration_ns) return this.explain({ ...detail, ...detail.place }, { at });
    this.notice(range ? 'Nothing stands out in the range. Select a thread too.' : 'First select a wait, a slice or a range.');
  }

  leavePath() {
    const changes = { why: null, rows: null, flip: null, top: null, finding: null, panel: 'report' };

    if (this.detail) this.jump(this.detail.place, { ...changes, window: this.address.text('window') });
    else this.address.go(changes);
  }

  /** @param {import('./timeline.js').Range | null} range */
  setRange(range) {
    this.intent.next();
    this.timeline.range = range;
    this.address.go({ range: range && [range.start, range.end], finding: null });
  }

  /** Takes back the range, then the selection, then the path. */
  back() {
    this.intent.next();
    this.picked = null;
    if (this.range) this.setRange(null);
    else if (this.address.text('at')) this.address.go({ at: null });
    else if (this.address.text('why')) this.leavePath();
  }

  /** @param {string} name */
  openPanel(name, takesFocus = false) {
    this.address.go({ panel: name });
    if (takesFocus) byId(name === 'sql' ? 'query' : name).focus();
  }

  /** @param {string} text with none, the query that is running is stopped */
  runSql(text) {
    this.lazy.sql.shown = null;
    this.address.go({ sql: text });
  }

  /** @param {string} text */
  notice(text) {
    const notice = make('p', '', text);

    byId('notice').replaceChildren(notice);
    setTimeout(() => notice.remove(), NOTICE_MS);
  }
}
