// A list of any length. Only the visible rows are in the document.

import { h } from './dom.js';

// How many extra rows are drawn above and below the visible ones, so that fast scrolling shows no gap.
const SPARE = 12;

// windowed needs all rows to have the same height. The row at cursor is always drawn, because aria-activedescendant refers to it.
export function windowed(attributes, { rows, height, cursor, draw, behind }) {
  const top = document.getElementById(attributes.id)?.scrollTop ?? 0;
  const inSight = Math.ceil(innerHeight / height);
  const first = Math.max(Math.min(Math.floor(top / height), rows.length - inSight) - SPARE, 0);
  const indexes = Array.from({ length: Math.min(inSight + 2 * SPARE, rows.length - first) }, (_, i) => first + i);
  if (cursor >= 0 && !indexes.includes(cursor)) indexes.push(cursor);
  return h('div', { ...attributes, class: 'windowed', tabindex: 0, 'aria-activedescendant': cursor >= 0 && 'cursor' },
    h('div', { role: 'presentation', style: { height: `${rows.length * height}px` } }, behind,
      indexes.sort((a, b) => a - b).map((i) => draw(rows[i], { top: `${i * height}px`, height: `${height}px` }))));
}

// moved returns the index to which a key moves the cursor, or undefined for a key that does not move it.
export function moved(event, cursor, length, height) {
  const page = Math.floor(event.currentTarget.clientHeight / height) - 1;
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: length, Home: -length }[event.key];
  return step === undefined ? undefined : Math.max(Math.min(cursor + step, length - 1), 0);
}

export function revealCursor() {
  document.getElementById('cursor')?.scrollIntoView({ block: 'nearest' });
}
