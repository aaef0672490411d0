// Lays operations and permits out as bars, in lanes where neither they nor their labels overlap. Lengths are in pixels.

import { byName, groupBy, span } from './format.js';
import { operationMark, permitMarks } from './marks.js';

const LEAST_BAR = 3;
const GAP = 12;
// A label's width is estimated, since measuring thousands would be slow. A label that is wider than its estimate is truncated.
const LETTER = 6.8;
const ICON = 20;
const LONGEST_LABEL = 320;

// Names of the groups that are not a node or a namespace. Each has a space, so it cannot collide with a real name.
const EVERY_NODE = 'Every node';
const UNKNOWN_NODES = 'Nodes not known';
const NO_NODE = 'No node';
const NO_NAMESPACE = 'No namespace';
const PERMITS = 'All permits';

function ofOperation(op, by) {
  const mark = operationMark(op);
  const nodes = op.clusterWide ? [EVERY_NODE] : [...op.nodes, ...(op.formerNodes ?? []), ...(op.unplaced ? [UNKNOWN_NODES] : [])];
  return {
    show: `operation/${op.id}`, mark, title: op.stalled ? `${op.operation}, stalled` : op.operation, subject: op.name,
    start: op.started, end: op.ended, parts: [{ mark, from: op.started, to: op.ended }],
    groups: by === 'node' ? (nodes.length > 0 ? nodes : [NO_NODE]) : [op.namespace || NO_NAMESPACE],
  };
}

function ofPermit(permit, by) {
  const phases = [['Waiting', permit.asked], ['Granted', permit.granted], ['Recovering', permit.granted && permit.released]].filter(([, from]) => from);
  return {
    show: `permit/${permit.id}`, mark: permitMarks[permit.phase], title: 'Permit', subject: by === 'node' ? permit.holder : permit.node,
    start: permit.asked, end: permit.completed, isPermit: true,
    parts: phases.map(([phase, from], i) => ({ mark: permitMarks[phase], from, to: phases[i + 1]?.[1] ?? permit.completed })),
    groups: [by === 'node' ? permit.node : PERMITS],
  };
}

// grouped returns [name, items] pairs in the order in which they are shown.
export function grouped(operations, permits, by) {
  const items = [...permits.map((permit) => ofPermit(permit, by)), ...operations.map((op) => ofOperation(op, by))]
    .sort((a, b) => a.start - b.start || (a.show < b.show ? -1 : 1));
  const rank = (group) => [EVERY_NODE, UNKNOWN_NODES, PERMITS, '', NO_NODE, NO_NAMESPACE].indexOf(group.includes(' ') ? group : '');
  return [...groupBy(items, (item) => item.groups)].sort(([a], [b]) => rank(a) - rank(b) || byName(a, b));
}

// layOut returns the lanes of every group that has something between from and now.
export function layOut(groups, from, now, width) {
  const x = (time) => Math.max(Math.min(((time ?? now) - from) / (now - from), 1), 0) * width;
  return groups.flatMap(([group, items]) => {
    const bars = items.filter((item) => (item.end ?? now) >= from).map((item) => place(item, group, x, now, width));
    const lanes = [...pack(bars.filter((bar) => bar.item.isPermit), width), ...pack(bars.filter((bar) => !bar.item.isPermit), width)];
    return lanes.map((lane, i) => ({ key: `${group}\n${i}`, group, first: i === 0, bars: lane }));
  });
}

function place(item, group, x, now, width) {
  const length = span((item.end ?? now) - item.start);
  const label = Math.min(ICON + LETTER * (item.title.length + item.subject.length + length.length + 2), LONGEST_LABEL, width);
  const left = Math.min(x(item.start), width - label);
  // parts is a function, so that it is computed only for the bars that are on the screen.
  const parts = () => item.parts.filter((part) => x(part.to) > 0).map((part) => {
    const start = Math.min(x(part.from), width - LEAST_BAR);
    return { mark: part.mark, left: start - left, width: Math.max(x(part.to) - start, LEAST_BAR) };
  });
  return { key: `${group}\n${item.show}`, item, length, parts, left, right: Math.max(left + label, x(item.end)) };
}

// pack puts each bar in the first lane with room. Lanes that reach the right edge are not searched, as there may be thousands.
function pack(bars, width) {
  const lanes = [];
  const open = [];
  for (const bar of bars) {
    let i = open.findIndex((lane) => lane.at(-1).right + GAP <= bar.left);
    if (i < 0) {
      lanes.push([]);
      i = open.push(lanes.at(-1)) - 1;
    }
    open[i].push(bar);
    if (bar.right + GAP >= width) open.splice(i, 1);
  }
  return lanes;
}
