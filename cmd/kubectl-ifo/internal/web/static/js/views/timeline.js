// Operations and permits, as bars on one time axis that ends now.

import { h, memo } from '../dom.js';
import { choice, filterControls, filteredOperations, filteredPermits, filtering } from '../filters.js';
import { clock } from '../format.js';
import { grouped, layOut } from '../lanes.js';
import { classMarks, icon, outcomeMarks, permitMarks } from '../marks.js';
import { go, oneOf, param } from '../route.js';
import { outdated, store } from '../store.js';
import { moved, revealCursor, windowed } from '../windowed.js';
import { empty } from './empty.js';

export const title = 'Timeline';

const LANE = 36;
const MINUTE = 60_000;
const RANGES = { '5m': 5, '15m': 15, '1h': 60, '3h': 180, '6h': 360, '12h': 720, '24h': 1440 };
const TICKS = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720];
const LEAST_TICK_GAP = 80;

// cursor is the key of the selected bar, and lane is the index of the lane that last held it.
let cursor;
let lane = 0;

const groupsOf = memo(grouped);
const lanesOf = memo(layOut);

// fitting returns where the time axis should start. It leaves out the oldest tenth of the bars, which may have been Steady for weeks.
const fitting = memo((operations, permits) => {
  const starts = Float64Array.from([...operations.map((op) => op.started), ...permits.map((permit) => permit.asked)]).sort();
  return starts[Math.floor(starts.length / 10)] ?? Infinity;
});

export function draw(redraw) {
  const [operations, permits] = [filteredOperations(true), filteredPermits()];
  const [by, range] = [oneOf('by', ['', 'namespace']), oneOf('range', ['', ...Object.keys(RANGES)])];
  const now = Math.floor(store.status.now / 1000) * 1000;
  const minutes = RANGES[range] ?? Object.values(RANGES).find((m) => now - m * MINUTE <= fitting(operations, permits)) ?? RANGES['24h'];
  const from = now - minutes * MINUTE;
  const width = document.getElementById('axis')?.clientWidth;
  // The axis has a width only once it is drawn, and opening the panel changes it. Draw again if it is not the width that was used.
  queueMicrotask(() => document.getElementById('axis')?.clientWidth !== width && redraw());

  const lanes = width ? lanesOf(groupsOf(operations, permits, by || 'node'), from, now, width) : [];
  const found = lanes.findIndex(({ bars }) => bars.some((bar) => bar.key === cursor));
  lane = found >= 0 ? found : Math.min(Math.max(lane, 0), lanes.length - 1);
  if (found < 0) cursor = lanes[lane]?.bars[0].key;
  const ticks = width ? ticksOf(from, now, width) : [];
  const top = Math.floor((document.getElementById('lanes')?.scrollTop ?? 0) / LANE + 0.7);
  return [
    h('div', { class: 'toolbar' }, filterControls(),
      choice('by', 'Group by', [['', 'By node'], ['namespace', 'By namespace']], by),
      choice('range', 'Range', [['', 'Auto range'], ...Object.keys(RANGES).map((name) => [name, `Last ${name}`])], range)),
    h('div', { class: 'sheet' },
      h('div', { class: 'lane heading', 'aria-hidden': 'true' }, h('span', { class: 'group' }, by || 'node'),
        h('div', { id: 'axis' }, ticks.map(({ time, x }) => x > 20 && x < width - 56 && h('span', { key: time, style: { left: `${x}px` } }, clock(time))),
          h('b', { key: 'now' }, outdated() ? clock(now) : 'now'))),
      lanes.length === 0 ? empty('Nothing is on record for this time.', filtering()) : windowed(
        { id: 'lanes', role: 'listbox', 'aria-label': title, onscroll: redraw, onkeydown: (event) => press(event, lanes, redraw) },
        {
          rows: lanes, height: LANE, cursor: lane, draw: (row, style) => drawLane(row, style, row.first || row === lanes[top]),
          behind: h('div', { key: 'grid', class: 'gridlines' }, ticks.map(({ time, x }) => h('span', { key: time, style: { left: `${x}px` } }))),
        })),
    legend(),
  ];
}

// ticksOf returns the times to mark on the axis, at round values in the local time zone.
function ticksOf(from, now, width) {
  const step = MINUTE * (TICKS.find((m) => m * MINUTE * width / (now - from) >= LEAST_TICK_GAP) ?? TICKS.at(-1));
  const offset = new Date(now).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (let time = Math.ceil((from - offset) / step) * step + offset; time < now; time += step) {
    ticks.push({ time, x: Math.round((time - from) / (now - from) * width) });
  }
  return ticks;
}

function press(event, lanes, redraw) {
  const { bars } = lanes[lane];
  const i = bars.findIndex((bar) => bar.key === cursor);
  const target = moved(event, lane, lanes.length, LANE);
  const distance = (bar) => Math.abs(bar.left - bars[i].left);
  if (event.altKey) return;
  if (target !== undefined) cursor = lanes[target].bars.toSorted((a, b) => distance(a) - distance(b))[0].key;
  else if (event.key === 'ArrowLeft') cursor = (bars[i - 1] ?? bars[i]).key;
  else if (event.key === 'ArrowRight') cursor = (bars[i + 1] ?? bars[i]).key;
  else if (event.key === 'Enter' || event.key === ' ') go({ show: bars[i].item.show });
  else return;
  event.preventDefault();
  redraw();
  revealCursor();
}

function drawLane({ key, group, first, bars }, style, named) {
  return h('div', { key, class: first ? 'lane first' : 'lane', role: 'group', 'aria-label': group, style },
    h('span', { class: 'group', title: group }, named && group),
    h('div', { class: 'bars' }, bars.map(drawBar)));
}

function drawBar(bar) {
  const [{ key, item, length, left, right }, parts] = [bar, bar.parts()];
  const label = `${item.title} ${item.subject}: ${item.mark.word}, ${length}`;
  return h('div', {
    key, id: key === cursor && 'cursor', class: item.end ? 'bar ended' : 'bar', style: { left: `${left}px`, width: `${right - left}px` },
    role: 'option', title: label, 'aria-label': label, 'aria-selected': String(param('show') === item.show),
    onclick: () => {
      cursor = key;
      go({ show: item.show });
    },
  },
  h('span', { class: parts[0]?.left > 1 ? 'label late' : 'label' }, h('span', { class: `mark ${item.mark.tone}` }, icon(item.mark.icon)),
    h('b', null, item.title), h('span', null, item.subject), h('i', null, length)),
  parts.map((part) => swatch(part.mark, { left: `${part.left}px`, width: `${part.width}px` })));
}

function swatch(mark, style) {
  return h('span', { class: `part ${mark.tone} ${mark.icon}`, style });
}

function legend() {
  const entries = (marks) => marks.map((mark) => h('span', null, h('span', { class: `mark ${mark.tone}` }, icon(mark.icon)), mark.word, swatch(mark)));
  return h('footer', { id: 'legend' },
    h('p', null, h('b', null, 'Operations'), entries([...Object.values(classMarks), ...Object.values(outcomeMarks)])),
    store.permits.rows.length > 0 && h('p', null, h('b', null, 'Permits'), entries([permitMarks.Waiting, permitMarks.Granted, permitMarks.Recovering])),
    store.status.dropsCompleted && h('p', null, 'Operations leave the timeline as they end. To keep them, run the operator with RETAIN_COMPLETED_IFOS=true.'));
}
