// The message that a view shows when it has no rows. An empty view must not suggest that maintenance is safe.

import { h } from '../dom.js';
import { clearFilters } from '../filters.js';
import { trouble } from '../header.js';
import { store } from '../store.js';

export function empty(sentence, filtering) {
  if (store.status.loading && !trouble()) return h('p', { key: 'empty', class: 'empty' }, 'Reading the cluster.');
  return h('p', { key: 'empty', class: 'empty' },
    filtering ? ['Nothing fits the filters. ', clearFilters()] : sentence,
    trouble() && h('span', null, 'The records may be incomplete.'));
}
