// Applies the plugin's server-sent events to the store, and sets store.link as soon as they stop arriving.

import { receive, store } from './store.js';

// The connection counts as lost after this many milliseconds without a message. The plugin sends more than two a second.
const PATIENCE = 4000;
const RETRY = 2000;

export function connect(changed) {
  let source;
  // made is when the plugin made its last message, converted to the browser's clock. leastDelay is the smallest difference
  // seen between the two clocks, which matters when the plugin runs on another machine.
  let made;
  let leastDelay;
  let received;

  function open() {
    leastDelay = Infinity;
    source = new EventSource('events');
    source.onmessage = (event) => {
      const message = JSON.parse(event.data);
      receive(message, leastDelay === Infinity);
      leastDelay = Math.min(leastDelay, Date.now() - message.status.made);
      [made, received] = [message.status.made + leastDelay, performance.now()];
      check();
      changed();
    };
    // The browser closes an EventSource only when the reply is not an event stream, so another process must have the port.
    source.onerror = () => drop(source.readyState === EventSource.CLOSED ? 'refused' : 'lost', RETRY);
  }

  function drop(link, pause) {
    source.close();
    store.link = link;
    changed();
    setTimeout(open, pause);
  }

  // Date.now() catches a message that was delayed in a buffer, and time that the machine spent asleep.
  // performance.now() still works when the wall clock is set back.
  function check() {
    if (store.link === 'live' && Math.max(Date.now() - made, performance.now() - received) > PATIENCE) drop('lost', 0);
  }

  setInterval(check, 250);
  document.addEventListener('visibilitychange', () => {
    check();
    changed();
  });
  open();
}
