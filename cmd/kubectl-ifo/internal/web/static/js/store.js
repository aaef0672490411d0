// The state of the cluster, as the plugin last sent it. The Go package web defines the fields of each row.

class Table {
  #byID = new Map();

  // rows is replaced by a new array only when something changes, so that memo can compare it by identity.
  rows = [];

  get(id) {
    return this.#byID.get(id);
  }

  apply({ set = [], gone = [] }) {
    for (const row of set) this.#byID.set(row.id, row);
    for (const id of gone) this.#byID.delete(id);
    if (set.length + gone.length > 0) this.rows = [...this.#byID.values()];
  }
}

export const store = {
  // link is the state of the connection to the plugin: "connecting", "live", "lost", or "refused" if another process now has the port.
  link: 'connecting',
  status: { loading: true, now: Date.now() },
  nodes: new Table(),
  operations: new Table(),
  permits: new Table(),
};

export function receive(message, isFirst) {
  for (const name of ['nodes', 'operations', 'permits']) {
    if (isFirst) store[name] = new Table();
    store[name].apply(message[name]);
  }
  store.status = message.status;
  store.link = 'live';
}

// Always read a node's state through stateOf. It returns "unknown" while the connection is down, so that no node looks free.
export function stateOf(node) {
  return store.link === 'live' ? node.state : 'unknown';
}

// outdated reports whether the data on the page may be out of date.
export function outdated() {
  return store.link !== 'live' || Boolean(store.status.stale);
}
