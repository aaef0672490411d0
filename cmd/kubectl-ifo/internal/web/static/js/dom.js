// A small virtual DOM. Views describe elements with h, and patch changes only what differs, so an update keeps the focus,
// the scroll position and the selected text. Strings always become text nodes, and are never parsed as HTML.

const SVG = 'http://www.w3.org/2000/svg';

// h describes an element. Of its attributes, "key" names it among its siblings, "style" is an object, and "on..." are
// handlers. Children that are false, null or empty are left out, and so are attributes that are false or null.
export function h(tag, attributes, ...children) {
  return {
    tag,
    attributes: attributes ?? {},
    children: children.flat(Infinity).filter((child) => child || child === 0)
      .map((child) => (typeof child === 'object' ? child : String(child))),
  };
}

// described maps each DOM node to the description that it was last updated from.
const described = new WeakMap();
// FOREIGN stands for a node that a browser extension or a translator inserted. It matches no description, so patch removes it.
const FOREIGN = h('foreign');

export function patch(parent, children) {
  const unused = new Map([...parent.childNodes].map((node, i) => [identity(described.get(node) ?? FOREIGN, i), node]));
  const nodes = children.map((child, i) => {
    const name = identity(child, i);
    const node = unused.get(name) ?? create(child);
    unused.delete(name);
    return node;
  });
  unused.forEach((node) => node.remove());
  let next = parent.firstChild;
  nodes.forEach((node, i) => {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    update(node, children[i]);
  });
}

function identity(description, index) {
  const key = description.attributes?.key ?? description.attributes?.id;
  return key === undefined ? `${description.tag} ${index}` : `${description.tag}#${key}`;
}

function create({ tag }) {
  if (!tag) return document.createTextNode('');
  return tag === 'svg' || tag === 'path' ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

function update(node, description) {
  const before = described.get(node);
  if (before === description) return;
  described.set(node, description);
  if (!description.tag) {
    node.textContent = description;
    return;
  }
  patch(node, description.children); // A select needs its options before its value.
  const old = before?.attributes ?? {};
  for (const name of Object.keys({ ...old, ...description.attributes })) {
    set(node, name, description.attributes[name], old[name]);
  }
}

function set(element, name, value, old) {
  if (name === 'style') {
    // The Content-Security-Policy forbids setting the style attribute, but allows setting its properties one by one.
    for (const property of Object.keys({ ...old, ...value })) {
      if (value?.[property] !== old?.[property]) element.style.setProperty(property, value?.[property] ?? '');
    }
  } else if (name.startsWith('on') || name === 'value' || name === 'checked') {
    if (element[name] !== value) element[name] = value;
  } else if (value !== old && name !== 'key') {
    if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

// memo wraps compute, and returns the previous result when it is called again with identical arguments.
export function memo(compute) {
  let last;
  let result;
  return (...args) => {
    if (!last || args.some((arg, i) => arg !== last[i])) [last, result] = [args, compute(...args)];
    return result;
  };
}
