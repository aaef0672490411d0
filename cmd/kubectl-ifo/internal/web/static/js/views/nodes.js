// The nodes, as a grid for each zone.

import { h, memo } from '../dom.js';
import { search, searchFor } from '../filters.js';
import { byName, count, groupBy, localTimes, number } from '../format.js';
import { icon, nodeMarks } from '../marks.js';
import { href, param } from '../route.js';
import { stateOf, store } from '../store.js';
import { budgets } from './budgets.js';
import { empty } from './empty.js';
import { queue } from './queue.js';

export const title = 'Nodes';

// Above this many nodes the tiles are drawn small and without text, so that they all fit on the screen.
const MOST_NAMED = 96;
const NAME_END = 6;

// focused is the one tile that Tab stops at.
let focused;

const sorted = memo((nodes) => nodes.toSorted((a, b) => !a.group - !b.group || byName(a.group, b.group) || byName(a.id, b.id)));

export function draw() {
  const fits = searchFor(param('q'));
  const found = sorted(store.nodes.rows).filter((node) => fits(() => [node.id, node.group, node.detail, node.policies].join(' ')));
  const shown = found.filter((node) => !param('state') || stateOf(node) === param('state'));
  const stop = shown.find((node) => node.id === focused) ?? shown[0];
  const small = shown.length > MOST_NAMED;
  const groups = groupBy(shown, (node) => [node.group]);
  const noGroup = groups.size > 1 ? `No ${store.status.groupBy.split('/').at(-1)}` : 'All nodes';
  return [
    h('div', { class: 'toolbar' }, tally(found), search('Search nodes')),
    h('div', { class: 'scroll' },
      budgets(),
      shown.length === 0 && empty('No node is shown.', store.nodes.rows.length > 0),
      h('div', { id: 'zones', class: small && 'small', onkeydown: move }, [...groups].map(([group, nodes]) => h('section', { key: group },
        h('h2', null, group || noGroup, h('span', null, count(nodes.length, 'node'))),
        h('div', { class: 'tiles' }, nodes.map((node) => tile(node, node === stop, small)))))),
      queue(new Set(shown.map((node) => node.id)))),
  ];
}

// tally shows the number of nodes in each state. It is also the legend, and the filter by state.
function tally(nodes) {
  const byState = groupBy(nodes, (node) => [stateOf(node)]);
  // While some states are unknown, "0 Blocked" could be false, so the counts of zero are hidden, except for Free.
  const evenIfNone = byState.has('unknown') || nodes.length === 0 ? ['free'] : ['free', 'blocked', 'waiting', 'out', 'recovering'];
  const listed = (state) => byState.has(state) || param('state') === state || evenIfNone.includes(state);
  return h('nav', { id: 'tally', 'aria-label': 'Filter by state' }, Object.entries(nodeMarks).filter(([state]) => listed(state)).map(([state, mark]) => {
    const [n, chosen] = [byState.get(state)?.length ?? 0, param('state') === state];
    return h('a', { key: state, class: n > 0 ? mark.tone : 'none', href: href({ state: !chosen && state }), 'aria-current': chosen && 'true' },
      icon(mark.icon), h('b', null, number(n)), ' ', mark.word);
  }));
}

function tile(node, isStop, small) {
  const state = stateOf(node);
  const mark = nodeMarks[state];
  const overdue = node.overdue && state !== 'unknown';
  const [word, shape] = overdue ? [`${mark.word}, overdue`, icon('warning')] : [mark.word, icon(mark.icon)];
  const detail = state === 'unknown' ? '' : localTimes(node.detail, store.status.now);
  const more = state === 'blocked' && node.blockerCount > 1 && `+${number(node.blockerCount - 1)}`;
  const label = [node.id, word, detail].filter(Boolean).join(': ');
  return h('a', {
    key: node.id, class: `tile ${overdue ? 'red overdue' : mark.tone}`, 'data-node': node.id, 'data-state': state, href: href({ show: `node/${node.id}` }),
    title: label, 'aria-label': label, 'aria-current': param('show') === `node/${node.id}` && 'true',
    tabindex: isStop ? 0 : -1, onfocus: () => { focused = node.id; },
  }, small ? shape : [
    name(node.id),
    h('span', { class: 'state' }, shape, word, more && h('span', { class: 'more' }, more)),
    h('span', { class: 'detail' }, detail),
  ]);
}

// name drops a node's domain. A long name is cut in the middle, because generated names differ at the end.
function name(id) {
  const host = id.replace(/\.[a-z].*\.[a-z]+$/, '');
  return h('span', { class: 'name' }, h('span', null, host.slice(0, -NAME_END)), host.slice(-NAME_END));
}

// move handles the arrow keys. It uses the tiles' positions on the screen, since the number in a row depends on the window's width.
function move(event) {
  const tiles = [...event.currentTarget.querySelectorAll('.tile')];
  const [i, from] = [tiles.indexOf(event.target), event.target.getBoundingClientRect()];
  const nearest = (direction) => tiles.map((candidate) => {
    const box = candidate.getBoundingClientRect();
    return { candidate, down: (box.top - from.top) * direction, across: Math.abs(box.left - from.left) };
  }).filter(({ down }) => down > 1).sort((a, b) => a.down - b.down || a.across - b.across)[0]?.candidate;
  const target = {
    ArrowRight: () => tiles[i + 1], ArrowLeft: () => tiles[i - 1], ArrowDown: () => nearest(1), ArrowUp: () => nearest(-1),
    Home: () => tiles[0], End: () => tiles.at(-1),
  }[event.key];
  if (target && !event.altKey) {
    event.preventDefault();
    target()?.focus();
  }
}
