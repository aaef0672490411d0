// The URL holds the view, its filters and what the panel shows, so a reload or a bookmark restores them.

export const route = new EventTarget();

let params = new URLSearchParams(location.search);

export function param(name) {
  return params.get(name) ?? '';
}

// oneOf returns a parameter's value if it is allowed, and otherwise the first allowed value.
export function oneOf(name, allowed) {
  return allowed.includes(param(name)) ? param(name) : allowed[0];
}

// href returns the URL with some parameters changed. An empty value removes the parameter.
export function href(changes) {
  const next = new URLSearchParams(params);
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.set(name, value);
    else next.delete(name);
  }
  const query = next.toString().replaceAll('%2F', '/');
  return query ? `?${query}` : './';
}

export function go(changes) {
  visit(href(changes));
}

// amend is like go, but adds no entry to the browser history. The search box calls it for each letter typed.
export function amend(changes) {
  history.replaceState(null, '', href(changes));
  read();
}

function visit(address) {
  if (new URL(address, location.href).href !== location.href) history.pushState(null, '', address);
  read();
}

function read() {
  params = new URLSearchParams(location.search);
  route.dispatchEvent(new Event('change'));
}

addEventListener('popstate', read);
document.addEventListener('click', (event) => {
  const link = event.target.closest('a[href]');
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    visit(link.getAttribute('href'));
  }
});
