// Every state has a shape and a word as well as a colour.

import { h } from './dom.js';

const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5z';

const icons = Object.fromEntries(Object.entries({
  tick: 'M3 8.5l3.3 3.3L13 4.7',
  dots: 'M3 8h.01M8 8h.01M13 8h.01',
  stop: 'M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM5.3 8h5.4',
  hourglass: 'M3.5 2h9M3.5 14h9M4.75 2c0 4 6.5 8 6.5 12M11.25 2c0 4-6.5 8-6.5 12',
  power: 'M8 1.75V7.5M4.6 3.9a5.6 5.6 0 1 0 6.8 0',
  turn: 'M13.5 9a5.6 5.6 0 1 1-1.5-5l1.5 1.6M13.7 2v3.8H9.9',
  question: 'M5 5.5a3 3 0 1 1 4.6 2.5C8.6 8.7 8 9.2 8 10.3M8 13.5h.01',
  play: 'M4.5 2.75v10.5L13 8z',
  pause: 'M5.5 3v10M10.5 3v10',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5h.01',
  level: 'M3 6h10M3 10h10',
  cross: 'M4 4l8 8M12 4l-8 8',
  square: 'M4 4h8v8H4z',
  info: `${RING}M8 7.5V11M8 5h.01`,
  chevron: 'M6 3.5L10.5 8L6 12.5',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9zM10.5 10.5L14 14',
}).map(([name, d]) => [name, h('svg', { class: `icon ${name}`, viewBox: '0 0 16 16', 'aria-hidden': 'true' }, h('path', { d }))]));

export function icon(name) {
  return icons[name];
}

// A mark's tone is a class in theme.css.
export const nodeMarks = {
  free: { word: 'Free', icon: 'tick', tone: 'green' },
  checking: { word: 'Checking', icon: 'dots', tone: 'grey' },
  blocked: { word: 'Blocked', icon: 'stop', tone: 'red' },
  waiting: { word: 'Waiting', icon: 'hourglass', tone: 'amber' },
  out: { word: 'Out', icon: 'power', tone: 'violet' },
  recovering: { word: 'Recovering', icon: 'turn', tone: 'teal' },
  unknown: { word: 'Cannot tell', icon: 'question', tone: 'grey' },
};

export const classMarks = {
  Working: { word: 'Working', icon: 'play', tone: 'blue' },
  Waiting: { word: 'Waiting', icon: 'pause', tone: 'amber' },
  Failing: { word: 'Failing', icon: 'warning', tone: 'red' },
  Steady: { word: 'Steady', icon: 'level', tone: 'grey' },
};

export const outcomeMarks = {
  Succeeded: { word: 'Succeeded', icon: 'tick', tone: 'green' },
  Failed: { word: 'Failed', icon: 'cross', tone: 'red' },
};

export const permitMarks = {
  Granted: { ...nodeMarks.out, word: 'Granted' },
  Recovering: nodeMarks.recovering,
  Waiting: nodeMarks.waiting,
  Completed: { word: 'Completed', icon: 'square', tone: 'grey' },
};

export function operationMark(op) {
  const mark = op.outcome ? outcomeMarks[op.outcome] : classMarks[op.class];
  return mark ?? { word: op.outcome ?? op.class, icon: 'square', tone: 'grey' };
}

export function badge(mark) {
  return h('span', { class: `badge ${mark.tone}` }, icon(mark.icon), mark.word);
}

// flag draws a highlighted word, such as "Stalled".
export function flag(word) {
  return h('span', { class: 'flag red' }, word);
}

export function progress(op) {
  return op.progress !== undefined && h('span', { class: `progress ${operationMark(op).tone}` },
    h('span', { class: 'track' }, h('span', { style: { width: `${op.progress}%` } })), `${op.progress}%`);
}
