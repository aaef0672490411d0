// The panel has the details of the node, operation or permit that the parameter "show" names.

import { h } from './dom.js';
import { noFilters } from './filters.js';
import { capitalised, count, localTimes, moment, number, span } from './format.js';
import { explained, trouble } from './header.js';
import { badge, flag, icon, nodeMarks, operationMark, permitMarks, progress } from './marks.js';
import { href, param } from './route.js';
import { stateOf, store } from './store.js';

const MOST_PERMITS = 5;

const kinds = new Map([
  ['node', { table: 'nodes', describe: describeNode }],
  ['operation', { table: 'operations', describe: describeOperation }],
  ['permit', { table: 'permits', describe: describePermit }],
]);

export function panel() {
  if (!param('show')) return undefined;
  const [kind, id = ''] = param('show').split('/');
  const row = store[kinds.get(kind)?.table]?.get(id);
  const { name = id, body } = row ? kinds.get(kind).describe(row)
    : { body: h('p', { class: 'muted' }, store.status.loading ? 'Reading the cluster.' : `This ${kind} is not on record. It may have been deleted.`) };
  return h('aside', { id: 'panel', tabindex: -1, 'aria-labelledby': 'panel-name' },
    h('header', null,
      h('div', null, h('p', { class: 'kind' }, kind), h('h2', { id: 'panel-name' }, name)),
      h('a', { class: 'close', href: href({ show: '' }), 'aria-label': 'Close', 'aria-keyshortcuts': 'Escape' }, icon('cross'))),
    h('div', { key: param('show'), class: 'details' }, body));
}

const link = (kind, id, ...content) => h('a', { href: href({ show: `${kind}/${id}` }) }, content.length > 0 ? content : id);
const section = (title, ...content) => h('section', { key: title }, h('h3', null, title), content);
const at = (time) => time && moment(time, store.status.now);
const lasted = (from, to) => span((to ?? store.status.now) - from);

// facts draws a list of names and values, and skips the empty values.
function facts(values) {
  return h('dl', null, Object.entries(values).filter(([, value]) => value?.length !== 0 && value)
    .map(([name, value]) => [h('dt', null, name), h('dd', null, value)]));
}

function describeNode(node) {
  const blockers = (node.blockers ?? []).map((id) => store.operations.get(id)).filter(Boolean);
  const permits = store.permits.rows.filter((permit) => permit.node === node.id).sort((a, b) => b.asked - a.asked);
  const elsewhere = (view) => href({ ...noFilters, view, node: node.id, show: '' });
  return {
    body: [
      h('p', { class: 'badges' }, badge(nodeMarks[stateOf(node)]), node.overdue && flag('Overdue')),
      h('div', { id: 'verdict' }, verdict(node)),
      blockers.length > 0 && section('Blockers', h('ul', { class: 'cards' }, blockers.map(blockerCard)),
        node.blockerCount > blockers.length && h('p', null, `And ${number(node.blockerCount - blockers.length)} more.`)),
      permits.length > 0 && section('Permits', h('ul', { class: 'cards' }, permits.slice(0, MOST_PERMITS).map(permitCard))),
      facts({
        [capitalised(store.status.groupBy.split('/').at(-1))]: node.group,
        Condition: capitalised(node.conditions?.join(', ') ?? ''),
        Policies: node.policies?.join(', '),
        'Classes that block': (node.classes ?? ['Working']).join(', '),
        'Not counted': node.notCounted?.join(', '),
      }),
      h('p', { key: 'links', class: 'links' },
        h('a', { href: elsewhere('operations') }, 'Its operations'), h('a', { href: elsewhere('timeline') }, 'Its timeline')),
    ],
  };
}

function verdict(node) {
  if (store.link !== 'live') return h('p', null, `${trouble().headline}, so there is no verdict.`);
  if (node.verdict === 'Clear') return h('p', null, 'No operation blocks this node.');
  if (node.verdict === 'Busy') return h('p', null, `${count(node.blockerCount, 'operation')} ${node.blockerCount === 1 ? 'blocks' : 'block'} this node.`);
  return explained(node.doubt);
}

function subjectOf(op) {
  return [op.kind, op.namespace, op.name].filter(Boolean).join('/');
}

function usually(op) {
  const estimate = !op.ended && store.status.estimates?.[op.type];
  return estimate && `Estimate: usually takes ${span(estimate.median)}, going by ${number(estimate.count)} like it.`;
}

function blockerCard(op) {
  const mark = operationMark(op);
  return h('li', { key: op.id },
    h('p', { class: 'title' }, h('span', { class: `mark ${mark.tone}`, title: mark.word }, icon(mark.icon)), link('operation', op.id, op.operation),
      op.stalled && flag('Stalled'), h('span', { class: 'age' }, lasted(op.started, op.ended))),
    h('p', null, subjectOf(op)),
    op.cause && h('p', { class: 'cause' }, op.cause),
    op.message && h('p', { class: 'muted' }, op.message),
    op.clusterWide && h('p', { class: 'muted' }, 'It concerns every node.'),
    op.unplaced && h('p', { class: 'muted' }, 'Its nodes are not all known, so it holds every node.'),
    usually(op) && h('p', { class: 'muted' }, usually(op)),
    progress(op));
}

function permitCard(permit) {
  return h('li', { key: permit.id },
    h('p', { class: 'title' }, badge(permitMarks[permit.phase]), link('permit', permit.id, permit.holder), h('span', { class: 'age' }, at(permit.asked))),
    permit.reason && h('p', null, permit.reason),
    h('p', { class: 'muted' }, localTimes(permit.message, store.status.now)));
}

function describeOperation(op) {
  const nodes = op.nodes.map((node) => h('li', null, link('node', node)));
  if (op.clusterWide || op.unplaced) nodes.push(h('li', null, op.clusterWide ? 'every node' : `${nodes.length > 0 ? 'others ' : ''}not known`));
  return {
    name: op.operation,
    body: [
      h('p', { class: 'badges' }, badge(operationMark(op)), op.stalled && flag('Stalled')),
      progress(op),
      facts({
        Subject: subjectOf(op),
        Cause: op.cause && h('span', { class: 'cause' }, op.cause),
        Message: op.message,
        Nodes: nodes.length > 0 ? h('ul', { class: 'inline' }, nodes) : 'none',
        'Earlier on': op.formerNodes?.join(', '),
        Started: at(op.started),
        Ended: at(op.ended),
        Duration: [lasted(op.started, op.ended), usually(op) && h('p', { class: 'muted' }, usually(op))],
        Class: op.class,
        Interruptible: op.interruptible && 'Yes, so it never blocks',
        Drains: op.drains && 'Yes, it takes nodes down itself',
        Component: op.component,
        Rulesets: op.ruleSets.join(', '),
        Name: h('code', null, op.id),
      }),
    ],
  };
}

function describePermit(permit) {
  return {
    name: permit.node,
    body: [
      h('p', { class: 'badges' }, badge(permitMarks[permit.phase]), permit.forced && flag('Forced'), permit.overdue && flag('Overdue')),
      h('p', null, localTimes(permit.message, store.status.now)),
      facts({
        Node: link('node', permit.node),
        Holder: permit.holder,
        Reason: permit.reason,
        Asked: at(permit.asked),
        Granted: permit.granted && `${at(permit.granted)}, after ${lasted(permit.asked, permit.granted)}`,
        Released: at(permit.released),
        Completed: at(permit.completed),
        'Waited for': permit.waitedFor?.map((blocker) => h('p', null, blocker)),
        Name: h('code', null, permit.id),
      }),
    ],
  };
}
