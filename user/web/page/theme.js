// SPDX-License-Identifier: GPL-2.0-only
// The style sheet's colours, for the canvas.

const NAMES = ['ink', 'faint', 'paper', 'wash', 'line', 'grid', 'accent', 'path', 'alarm', 'asleep', 'unknown', 'stripes', 'pending'];
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

/** @type {Record<string, string>} */
export const theme = {};

/** @param {string} chosen "light", "dark", or anything else for the system's */
export function setTheme(chosen) {
  const root = document.documentElement;

  root.dataset.theme = chosen === 'dark' || (chosen !== 'light' && prefersDark.matches) ? 'dark' : 'light';
  for (const name of NAMES) theme[name] = getComputedStyle(root).getPropertyValue(`--${name}`).trim();
}

export const otherTheme = () => document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';

/** @param {() => void} listener */
export const onSystemTheme = listener => prefersDark.addEventListener('change', listener);
