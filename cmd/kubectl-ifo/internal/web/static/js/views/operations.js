// The operations, as a tree.

import { h, memo } from '../dom.js';
import { choice, filterControls, filteredOperations, filtering } from '../filters.js';
import { count, number, span } from '../format.js';
import { flag, icon, operationMark, progress } from '../marks.js';
import { go, oneOf, param } from '../route.js';
import { store } from '../store.js';
import { buildTree, flatten } from '../tree.js';
import { moved, revealCursor, windowed } from '../windowed.js';
import { empty } from './empty.js';

export const title = 'Operations';

const ROW = 32;
const PHASES = [['', 'In flight'], ['completed', 'Completed'], ['all', 'All phases']];

// folded holds the keys of the collapsed rows. It is replaced on each change, because rowsOf compares it by identity.
let folded = new Set();
// The cursor follows its row when other rows are added or removed. If its own row is removed, it keeps its index.
let cursor = { key: '', index: 0 };

const inPhase = memo((operations, phase) => operations.filter((op) => phase === 'all' || Boolean(op.ended) === (phase === 'completed')));
const treeOf = memo(buildTree);
const rowsOf = memo(flatten);

export function draw(redraw) {
  const phase = oneOf('phase', PHASES.map(([value]) => value));
  const operations = inPhase(filteredOperations(false), phase);
  const rows = rowsOf(treeOf(operations), folded);
  const found = rows.findIndex((row) => row.key === cursor.key);
  const index = found >= 0 ? found : Math.min(Math.max(cursor.index, 0), rows.length - 1);
  cursor = { key: rows[index]?.key, index };
  const dropped = phase === 'completed' && store.status.dropsCompleted;
  return [
    h('div', { class: 'toolbar' }, filterControls(), choice('phase', 'Phase', PHASES, phase),
      h('span', { id: 'total', class: 'muted' }, count(operations.length, 'operation'))),
    h('div', { class: 'sheet' }, rows.length === 0
      ? empty(dropped ? 'The operator keeps no Completed operations. RETAIN_COMPLETED_IFOS=true makes it.' : 'No operation is on record.', filtering())
      : [
        h('div', { class: 'row heading', 'aria-hidden': 'true' },
          ['Subject', 'Operation', 'Progress', 'Duration', 'Nodes', 'Message'].map((name) => h('span', { class: name.toLowerCase() }, name))),
        windowed({ id: 'tree', role: 'tree', 'aria-label': title, onscroll: redraw, onkeydown: (event) => press(event, rows, redraw) },
          { rows, height: ROW, cursor: index, draw: (row, style) => drawRow(row, style, redraw) }),
      ]),
  ];
}

function toggle(row) {
  folded = new Set(folded);
  if (!folded.delete(row.branch.key)) folded.add(row.branch.key);
}

// activate opens the panel for a row's operation. On a row with no operation, it collapses or expands the row.
function activate(row, onlyFold) {
  cursor.key = row.key;
  if (row.op && !onlyFold) go({ show: `operation/${row.op.id}` });
  else toggle(row);
}

function press(event, rows, redraw) {
  const row = rows[cursor.index];
  const target = moved(event, cursor.index, rows.length, ROW);
  if (event.altKey) return;
  if (target !== undefined) cursor.key = rows[target].key;
  else if (event.key === 'Enter' || event.key === ' ') activate(row);
  else if (event.key === (row.expanded ? 'ArrowLeft' : 'ArrowRight') && row.expanded !== undefined) toggle(row);
  else if (event.key === 'ArrowLeft') cursor.key = row.parentKey ?? row.key;
  else if (event.key === 'ArrowRight') cursor.key = rows[cursor.index + (row.expanded ? 1 : 0)].key;
  else return;
  event.preventDefault();
  redraw();
  revealCursor();
}

function drawRow(row, style, redraw) {
  const { branch, op, level, expanded } = row;
  const slash = branch.group ? 0 : branch.name.lastIndexOf('/') + 1;
  return h('div', {
    key: row.key, id: row.key === cursor.key && 'cursor', class: branch.group ? 'row group' : 'row', style: { ...style, '--level': level },
    role: 'treeitem', 'aria-level': level + 1, 'aria-expanded': expanded?.toString(),
    'aria-selected': String(Boolean(op) && param('show') === `operation/${op.id}`),
    onclick: (event) => {
      activate(row, expanded !== undefined && event.target.closest('.fold'));
      redraw();
    },
  },
  h('span', { class: 'subject', title: branch.name },
    h('span', { class: 'fold' }, expanded !== undefined && icon('chevron')),
    h('span', { class: 'kind' }, branch.name.slice(0, slash)), h('span', { class: 'name' }, branch.name.slice(slash)),
    (branch.group || expanded === false) && h('span', { class: 'count' }, number(branch.total))),
  op && cells(op));
}

function cells(op) {
  const mark = operationMark(op);
  const nodes = op.clusterWide ? 'every node' : [...op.nodes, op.unplaced && 'not known'].filter(Boolean).join(', ');
  return [
    h('span', { class: 'operation' }, h('span', { class: `mark ${mark.tone}` }, icon(mark.icon)), h('span', null, op.operation),
      op.stalled ? flag('Stalled') : !['Working', op.operation].includes(mark.word) && h('span', { class: 'muted' }, mark.word)),
    progress(op) || h('span', { class: 'progress' }),
    h('span', { class: 'duration' }, span((op.ended ?? store.status.now) - op.started)),
    h('span', { class: 'nodes', title: nodes }, nodes),
    h('span', { class: 'message muted', title: op.message }, op.cause && h('span', { class: 'cause' }, op.cause, ' '), op.message),
  ];
}
