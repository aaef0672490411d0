// Arranges operations by their paths, and flattens that into the rows of a tree.

import { byName } from './format.js';

// A path begins with a component and a namespace. Either may be empty.
const GROUP_LEVELS = 2;

// orderOf returns a sort key that puts subjects before groups, and vm-2 before vm-10. Comparing keys is faster than using a collator.
const orderOf = (name, group) => `${Number(group)}${name.replace(/\d+/g, (digits) => digits.padStart(12, '0'))}`;

export function buildTree(operations) {
  const root = { key: '', children: new Map() };
  for (const op of operations) {
    let branch = root;
    op.path.forEach((name, level) => {
      if (name === '' && level === 1) return;
      if (!branch.children.has(name)) {
        const group = level < GROUP_LEVELS;
        branch.children.set(name, {
          key: `${branch.key}\n${name}`, name: name || 'no component', group, order: orderOf(name, group), total: 0, operations: [], children: new Map(),
        });
      }
      branch = branch.children.get(name);
      branch.total += 1;
    });
    branch.operations.push(op);
  }
  return root;
}

const inFlightFirst = (a, b) => Boolean(a.ended) - Boolean(b.ended) || b.started - a.started || byName(a.id, b.id);

// flatten returns the visible rows: one for each operation of a subject. The subject's last row is the one that collapses its children.
export function flatten(root, folded) {
  const rows = [];
  const visit = (parent, level, parentKey) => {
    for (const branch of [...parent.children.values()].sort((a, b) => (a.order < b.order ? -1 : 1))) {
      const operations = branch.operations.length > 0 ? branch.operations.sort(inFlightFirst) : [undefined];
      for (const op of operations) rows.push({ key: op?.id ?? branch.key, branch, op, level, parentKey });
      if (branch.children.size > 0) {
        const last = Object.assign(rows.at(-1), { expanded: !folded.has(branch.key) });
        if (last.expanded) visit(branch, level + 1, last.key);
      }
    }
  };
  visit(root, 0);
  return rows;
}
