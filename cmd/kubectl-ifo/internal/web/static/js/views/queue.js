// The permits that are not Completed: those that hold a node, and then the queue, oldest first.

import { h } from '../dom.js';
import { byName, localTimes, number, span } from '../format.js';
import { badge, flag, permitMarks } from '../marks.js';
import { href } from '../route.js';
import { store } from '../store.js';

const MOST_ROWS = 30;
const ORDER = ['Granted', 'Recovering', 'Waiting'];

export function queue(shownNodes) {
  // A permit for a node that does not exist has no tile in the grid, so it is always listed, even when a filter is set.
  const permits = store.permits.rows.filter((permit) => ORDER.includes(permit.phase) && (shownNodes.has(permit.node) || !store.nodes.get(permit.node)))
    .sort((a, b) => ORDER.indexOf(a.phase) - ORDER.indexOf(b.phase) || a.asked - b.asked || byName(a.id, b.id));
  return permits.length > 0 && h('section', { id: 'queue' },
    h('h2', null, 'Permits', h('span', null, `${number(permits.length)} open`)),
    h('ul', null, permits.slice(0, MOST_ROWS).map(row)),
    permits.length > MOST_ROWS && h('p', { class: 'muted' }, `And ${number(permits.length - MOST_ROWS)} more. A search narrows the list.`));
}

function row(permit) {
  return h('li', { key: permit.id }, h('a', { href: href({ show: `permit/${permit.id}` }) },
    badge(permitMarks[permit.phase]),
    h('b', null, permit.node),
    h('span', { class: 'holder' }, permit.holder),
    h('span', { class: 'message muted' }, permit.overdue && flag('Overdue'), localTimes(permit.message, store.status.now)),
    h('span', { class: 'age', title: 'Time in this phase' }, span(store.status.now - (permit.released ?? permit.granted ?? permit.asked)))));
}
