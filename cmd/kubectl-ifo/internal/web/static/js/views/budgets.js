// How much of each budget is in use.

import { h } from '../dom.js';
import { count, moment, number } from '../format.js';
import { flag } from '../marks.js';
import { outdated, store } from '../store.js';

// A budget up to this size is drawn with one mark for each node. A larger one is drawn as a progress bar.
const MOST_SLOTS = 12;

export function budgets() {
  const all = store.status.budgets ?? [];
  return all.length > 0 && !outdated() && h('ul', { id: 'budgets', 'aria-label': 'Budgets' }, all.map(budget));
}

function budget({ policy, allowed, out, cordoned, topologyKey, frozen, invalid, nextWindow }) {
  const notes = [
    nextWindow && `Next window ${moment(nextWindow, store.status.now)}`,
    topologyKey && `One ${topologyKey.split('/').at(-1)} at a time`,
    cordoned.length > 0 && `${count(cordoned.length, 'cordoned node')} will count once empty`,
  ].filter(Boolean);
  return h('li', { key: policy, title: out.length > 0 && `Counted: ${out.join(', ')}` },
    h('span', { class: 'muted' }, 'Budget'), ' ', h('b', null, policy || 'with no policy'), ' ',
    slots(out.length, allowed),
    h('span', null, `${number(out.length)} of ${number(allowed)} in use`),
    frozen && flag('Frozen'), invalid && flag('Invalid'), out.length > allowed && !invalid && flag('Over budget'),
    notes.length > 0 && h('span', { class: 'muted' }, notes.join(' · ')));
}

function slots(used, allowed) {
  if (allowed > MOST_SLOTS) return h('span', { class: 'track violet' }, h('span', { style: { width: `${Math.min(100 * used / allowed, 100)}%` } }));
  return h('span', { class: 'slots violet' }, Array.from({ length: allowed }, (_, i) => h('span', { class: i < used && 'used' })));
}
