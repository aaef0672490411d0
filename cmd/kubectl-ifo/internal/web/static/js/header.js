// The header and the banners, which show whether the page's data is current.

import { h } from './dom.js';
import { advice, capitalised, count, moment, span } from './format.js';
import { icon } from './marks.js';
import { href } from './route.js';
import { store } from './store.js';

// The banner lists at most this many doubts, since a stopped operator causes one for every ruleset.
const MOST_DOUBTS = 3;

// The banner's headline for each reason of a doubt. When there are several reasons, the first in this list is used.
const headlines = {
  Unreachable: 'The connection to the API server is lost',
  AccessDenied: 'You may not read the records',
  NotInstalled: 'InFlightOps is not installed',
  NoHeartbeat: 'The operator is not reporting',
};

// trouble returns the banner's headline and doubts, or undefined if there is no problem.
export function trouble() {
  const { doubts = [], loading, now } = store.status;
  if (store.link === 'lost' || store.link === 'refused') {
    const remedy = store.link === 'lost'
      ? 'The page keeps trying. If `kubectl ifo ui` has ended, run it again and open the address that it prints.'
      : '`kubectl ifo ui` was started again. Open the new address that it printed.';
    return { headline: 'The connection to kubectl is lost', doubts: [{ message: `what is shown is from ${moment(now, now)}`, remedy }] };
  }
  if (loading || doubts.length === 0) return undefined;
  const reason = Object.keys(headlines).find((known) => doubts.some((doubt) => doubt.reason === known));
  return { headline: headlines[reason] ?? 'The records may be incomplete', doubts };
}

export function header(views, current) {
  return h('header', { id: 'header' },
    h('h1', null, h('img', { src: 'icon.svg', alt: '' }), h('span', { class: 'product' }, 'InFlightOps'),
      h('span', { class: 'context', title: store.status.context }, store.status.context)),
    h('nav', { 'aria-label': 'Views' }, Object.entries(views).map(([name, view], i) => h('a', {
      href: href({ view: i > 0 && name, show: '' }), 'aria-current': name === current && 'page', 'aria-keyshortcuts': i + 1,
    }, view.title))),
    proof());
}

function proof() {
  const { loading, proofAge, proofInterval, proofMethod } = store.status;
  const pill = (tone, shape, ...words) => h('p', { id: 'proof', class: tone }, icon(shape), words);
  const what = proofMethod === 'Round' ? 'proof' : 'heartbeat';
  if (trouble()) return pill('red', 'warning', 'Cannot tell');
  if (loading) return pill('grey', 'dots', 'Reading the cluster');
  if (!proofAge) return pill('grey', 'dots', `Waiting for the next ${what}, due every ${span(proofInterval)}`);
  return pill('green', 'tick', h('b', null, 'Live'), `Last ${what} ${span(proofAge)} ago`);
}

export function banners() {
  const { headline, doubts } = trouble() ?? {};
  return h('div', { id: 'banners' },
    h('div', { id: 'alert', role: 'alert' }, headline && h('div', { class: 'banner loud' }, icon('warning'), h('div', null,
      h('h2', null, headline),
      doubts.slice(0, MOST_DOUBTS).map(explained),
      doubts.length > MOST_DOUBTS && h('p', null, `And ${count(doubts.length - MOST_DOUBTS, 'more doubt')}. `,
        advice('`kubectl ifo nodes` lists them all.'))))),
    h('div', { id: 'notices', role: 'status' }, store.status.notices?.map(
      (notice) => h('div', { class: 'banner amber' }, icon('info'), explained(notice)))));
}

export function explained({ message, remedy }) {
  return h('p', null, capitalised(message), '. ', advice(remedy));
}
