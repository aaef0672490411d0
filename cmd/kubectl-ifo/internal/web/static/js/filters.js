// The filters of the operations and the timeline, and the controls that set them.

import { h, memo } from './dom.js';
import { byName } from './format.js';
import { classMarks, icon } from './marks.js';
import { amend, go, href, param } from './route.js';
import { store } from './store.js';

const NAMES = ['q', 'class', 'namespace', 'component', 'node', 'stalled'];

export const noFilters = Object.fromEntries([...NAMES, 'state'].map((name) => [name, '']));

// searchFor returns a test of whether a text has every word of a search.
export function searchFor(search) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (textOf) => {
    const text = words.length > 0 ? textOf().toLowerCase() : '';
    return words.every((word) => text.includes(word));
  };
}

const selectOperations = memo((operations, withFormerNodes, q, className, namespace, component, node, stalled) => {
  const found = searchFor(q);
  return operations.filter((op) => (!className || op.class === className)
    && (!namespace || op.namespace === namespace)
    && (!component || op.component === component)
    && (!node || op.clusterWide || (op.unplaced && !op.ended) || op.nodes.includes(node) || (withFormerNodes && op.formerNodes?.includes(node)))
    && (!stalled || op.stalled)
    && found(() => [op.operation, op.outcome, op.namespace, op.cause, op.message, ...op.path, ...op.nodes].join(' ')));
});

// A permit has no class, namespace or component, so a filter on any of those hides every permit.
const selectPermits = memo((permits, q, className, namespace, component, node, stalled) => {
  const found = searchFor(q);
  return className || namespace || component || stalled ? [] : permits.filter(
    (permit) => (!node || permit.node === node) && found(() => ['permit', permit.node, permit.holder, permit.reason].join(' ')));
});

export const filteredOperations = (withFormerNodes) => selectOperations(store.operations.rows, withFormerNodes, ...NAMES.map(param));
export const filteredPermits = () => selectPermits(store.permits.rows, ...NAMES.map(param));

export function search(label) {
  return h('label', { key: 'search', class: 'search' }, icon('search'), h('input', {
    id: 'search', type: 'search', value: param('q'), placeholder: label, 'aria-label': label, 'aria-keyshortcuts': '/',
    autocomplete: 'off', spellcheck: 'false', oninput: (event) => amend({ q: event.target.value }),
  }));
}

// choice is a drop-down list that sets a URL parameter. options are [value, label] pairs, and the first is the default.
export function choice(name, label, options, value = param(name)) {
  // A value from the URL is always listed. Otherwise the filter would apply without being visible.
  const offered = options.some(([known]) => known === value) ? options : [...options, [value, value]];
  return h('select', {
    id: `choose-${name}`, class: value && 'set', 'aria-label': label, value, onchange: (event) => go({ [name]: event.target.value }),
  }, offered.map(([option, text]) => h('option', { key: option, value: option }, text)));
}

function choiceAmong(name, label, valuesOf) {
  const control = memo((rows, value) => {
    const values = [...new Set(rows.flatMap(valuesOf))].filter(Boolean).sort(byName);
    return choice(name, label, [['', `Any ${name}`], ...values.map((each) => [each, each])], value);
  });
  return (rows) => control(rows, param(name));
}

const namespaces = choiceAmong('namespace', 'Namespace', (op) => op.namespace);
const components = choiceAmong('component', 'Component', (op) => op.component);
const nodes = choiceAmong('node', 'Node', (node) => node.id);

export function filterControls() {
  return [
    search('Search operations'),
    choice('class', 'Class', [['', 'Any class'], ...Object.keys(classMarks).map((name) => [name, name])]),
    components(store.operations.rows),
    namespaces(store.operations.rows),
    nodes(store.nodes.rows),
    h('label', { key: 'stalled', class: 'check' },
      h('input', { type: 'checkbox', checked: Boolean(param('stalled')), onchange: (event) => go({ stalled: event.target.checked && 'true' }) }),
      'Stalled'),
  ];
}

export function clearFilters() {
  return h('a', { href: href(noFilters) }, 'Clear the filters');
}

export const filtering = () => NAMES.some(param);
