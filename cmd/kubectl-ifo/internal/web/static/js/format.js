// Formats numbers, times and sentences.

import { h } from './dom.js';

const numbers = new Intl.NumberFormat('en');
const minutes = new Intl.DateTimeFormat([], { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const seconds = new Intl.DateTimeFormat([], { timeStyle: 'medium', hourCycle: 'h23' });
const days = new Intl.DateTimeFormat([], { month: 'short', day: 'numeric' });

// byName puts node-2 before node-10.
export const byName = new Intl.Collator('en', { numeric: true }).compare;

export const number = numbers.format;

export function count(n, noun) {
  return `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
}

// span formats a duration much as kubectl formats an age.
export function span(milliseconds) {
  const s = Math.max(Math.floor(milliseconds / 1000), 0);
  const [m, hours] = [Math.floor(s / 60), Math.floor(s / 3600)];
  if (s < 120) return `${s}s`;
  if (m < 120) return `${m}m`;
  if (hours < 8 && m % 60 > 0) return `${hours}h${m % 60}m`;
  return hours < 48 ? `${hours}h` : `${Math.floor(hours / 24)}d`;
}

export const clock = minutes.format;

// moment formats a time of day. It adds the date unless that is today.
export function moment(time, now) {
  const today = new Date(time).toDateString() === new Date(now).toDateString();
  return today ? seconds.format(time) : `${days.format(time)}, ${seconds.format(time)}`;
}

// localTimes converts the UTC timestamps in a message from the operator to local time.
export function localTimes(message, now) {
  return message?.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, (stamp) => (Date.parse(stamp) ? moment(Date.parse(stamp), now) : stamp));
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// advice shows the backquoted commands in a remedy as code.
export function advice(remedy) {
  return remedy.split('`').map((part, i) => (i % 2 ? h('code', null, part) : part));
}

export function groupBy(items, keysOf) {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (groups.has(key)) groups.get(key).push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}
