// SPDX-License-Identifier: GPL-2.0-only
// Building the page. A string only ever becomes a text node.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/**
 * @param {string} className
 * @param {() => unknown} action
 * @param {Child[]} children
 */
export function button(className, action, ...children) {
  const element = make('button', className, ...children);
  element.onclick = event => {
    event.stopPropagation();
    action();
  };
  return element;
}

/** @param {string} text */
export const hint = text => make('p', 'hint', text);

/**
 * Gives a panel new contents. The keyboard's focus stays in it, on the same control if it can.
 * @param {HTMLElement} panel
 * @param {Child[]} children
 */
export function fill(panel, ...children) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const hadFocus = panel.contains(focused), { key } = focused.dataset;

  panel.replaceChildren(...make('div', '', ...children).childNodes);
  if (!hadFocus || panel.contains(document.activeElement)) return;
  const same = [...panel.querySelectorAll('button')].find(each => key && each.dataset.key === key);
  (same || panel).focus({ preventScroll: true });
}

/**
 * Marks a control as the same one from each fill() to the next.
 * @template {HTMLElement} Control
 * @param {string} key
 * @param {Control} control
 */
export function keyed(key, control) {
  control.dataset.key = key;
  return control;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Clears a canvas, at the screen's own density.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '12px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}
