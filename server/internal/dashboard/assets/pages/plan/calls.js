// Sends plan requests, one at a time. A server runs one plan at a time by default, and may refuse a second.
import {labelOf} from '../../draw/plan/items.js';
import {post, sleep} from '../../lib/api.js';

// How long to wait before each new try, while the server is busy with other callers' plans.
const retryMilliseconds = [500, 1000, 2000, 4000, 8000];

let lastCall = Promise.resolve();
let connection = new AbortController();

async function send(request, signal) {
  const body = JSON.stringify({...request, dryRun: true});
  for (const wait of [...retryMilliseconds, undefined]) {
    signal.throwIfAborted();
    try {
      return await post('/v1/plan', body, connection.signal);
    } catch (error) {
      if (error.reason !== 'OVERLOADED' || !wait) throw error;
      await sleep(wait, signal);
    }
  }
}

// The signal stops a call that has not been sent. One that is under way is left to finish,
// because the server would stay busy with it for a moment after its connection closed.
export function callPlan(request, signal) {
  const call = lastCall.then(() => send(request, signal));
  lastCall = call.then(() => {}, () => {});
  return call;
}

// Ends the call that is under way, so that a server that does not answer cannot block the next.
export function hangUp() {
  connection.abort();
  connection = new AbortController();
}

// The field "only" can match several items, and has no way to write a slash in a name or a dot in a kind.
function onlyFor(item) {
  const canBeNamed = !/[./]/.test(item.kind) && !`${item.namespace}${item.name}`.includes('/');
  return canBeNamed ? [labelOf(item)] : [];
}

// Two API groups, or two systems, can each have an item with the same label.
const isSameItem = (a, b) => ['apiVersion', 'kind', 'namespace', 'name', 'system'].every(key => a[key] === b[key]);

// Gives a function that asks for one item's explanation, with the request that made its plan.
export function explainer(request, signal) {
  const known = new Map();
  async function ask(item) {
    try {
      const reply = await callPlan({...request, explain: true, only: onlyFor(item)}, signal);
      const found = reply.items.find(other => isSameItem(item, other));
      if (!found) throw new Error('The server’s answer does not have this item. Plan again.');
      return found.explanation;
    } catch (error) {
      known.delete(item);
      throw error.name === 'AbortError' ? new Error('The call was cancelled.', {cause: error}) : error;
    }
  }
  return item => known.get(item) ?? known.set(item, ask(item)).get(item);
}
