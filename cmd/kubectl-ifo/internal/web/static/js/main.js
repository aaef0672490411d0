// Draws the page whenever the cluster, the URL or the window changes.

import { h, patch } from './dom.js';
import { banners, header, trouble } from './header.js';
import { panel } from './panel.js';
import { go, oneOf, param, route } from './route.js';
import { outdated, store } from './store.js';
import { connect } from './stream.js';
import * as nodes from './views/nodes.js';
import * as operations from './views/operations.js';
import * as timeline from './views/timeline.js';

const views = { nodes, operations, timeline };
const page = document.getElementById('page');

// If a view throws, draw shows an error. Otherwise the previous content would stay, with nodes that still look free.
function draw() {
  try {
    drawPage();
  } catch (error) {
    document.title = 'CANNOT TELL · InFlightOps';
    patch(page, [h('p', { id: 'fault', class: 'banner loud', role: 'alert' }, `Cannot tell, because of a fault in this page: ${error}`)]);
    throw error;
  }
}

function drawPage() {
  const name = oneOf('view', Object.keys(views));
  document.title = [trouble() && 'CANNOT TELL', views[name].title, store.status.context, 'InFlightOps'].filter(Boolean).join(' · ');
  if (document.hidden) return;
  patch(page, h('div', null,
    header(views, name),
    banners(),
    h('div', { id: 'content', class: outdated() && 'outdated' },
      h('main', { id: name, 'aria-label': views[name].title }, views[name].draw(draw)),
      panel())).children);
}

// The focus goes to the panel when it opens, and back when it closes.
let shown = param('show');
let opener;
route.addEventListener('change', () => {
  const [before, focused] = [shown, document.activeElement];
  const inPanel = Boolean(focused.closest('#panel'));
  shown = param('show');
  draw();
  if (shown && shown !== before) {
    if (!inPanel) opener = focused;
    document.getElementById('panel')?.focus();
  } else if (!shown && inPanel) {
    opener?.focus();
  }
});

document.addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches('input[type=search], select')) return;
  const view = Object.keys(views)[event.key - 1];
  if (view) go({ view: view !== 'nodes' && view, show: '' });
  else if (event.key === 'Escape') go({ show: '' });
  else if (event.key === '/') document.getElementById('search').focus();
  else return;
  event.preventDefault();
});

addEventListener('resize', draw);
connect(draw);
draw();
