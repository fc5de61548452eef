// Follows the stream of decisions, and reconnects when it breaks or goes silent.
import {ApiError, send, sleep, unavailable} from './api.js';
import {duration} from './format.js';
import {newestFirst} from './listing.js';
import {query} from './route.js';

// In milliseconds.
const batchInterval = 250;
const firstRetryDelay = 500;
const maxRetryDelay = 4000;
const maxSilence = 7000; // The server sends a heartbeat every 2 s while it can read its store.

// Calls onOpen for each connection, and onError for each failure. After messages have come, and at most a few times
// a second, it calls onUpdate with:
//   decisions: the newest of them, at most maxBatch. There are none after a heartbeat.
//   missed: how many more records the server could not send.
//   unwritten: how many records wait for a store that fails.
// It returns when the signal aborts.
export async function watch(filters, {maxBatch, signal, onOpen, onUpdate, onError}) {
  let retryDelay = firstRetryDelay;
  const opened = async () => {
    await onOpen();
    retryDelay = firstRetryDelay;
  };
  while (!signal.aborted) {
    try {
      await readStream(filters, {maxBatch, signal, onOpen: opened, onUpdate});
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
    await sleep(retryDelay, signal);
    retryDelay = Math.min(retryDelay * 2, maxRetryDelay);
  }
}

// Keeps the lines of the newest decisions. Replicas do not send them in order. A decision's first field is its id.
const newestLines = (lines, limit) => lines
  .map(line => ({line, id: line.match(/"id":\s*"(\w+)"/)?.[1]}))
  .filter(({id}) => id)
  .sort(newestFirst)
  .slice(0, limit)
  .map(({line}) => line);

// Reads one connection. It always ends by throwing the cause.
async function readStream(filters, {maxBatch, signal, onOpen, onUpdate}) {
  const connection = new AbortController();
  let lines = [];
  let lastLines = []; // The last one may be an error.
  let ending = unavailable('The stream ended.');
  let batchTimer;
  let silenceTimer;
  let missed = 0;

  const expectMessage = () => {
    silenceTimer = setTimeout(() => {
      ending = unavailable(`The server has sent nothing for ${duration(maxSilence / 1000)}. ` +
        'It may be frozen, or its history store may be.');
      connection.abort();
    }, maxSilence);
  };

  // Only the lines that will be shown are parsed, so a busy stream costs little more than a quiet one.
  const flush = () => {
    const last = lastLines.map(line => JSON.parse(line));
    const decisions = lines.map(line => JSON.parse(line).result.decision);
    [lines, lastLines] = [[], []];
    if (last.at(-1)?.error) ending = new ApiError(last.at(-1).error);
    // Every message has the totals, so the lines that were not parsed do not matter.
    const totals = last.findLast(message => message.result)?.result;
    if (!totals || signal.aborted) return;
    const more = Number(totals.missed ?? 0) - missed;
    missed += more;
    onUpdate({decisions, missed: more, unwritten: Number(totals.unwritten ?? 0)});
  };

  try {
    expectMessage();
    const path = `/v1/decisions:watch${query(filters)}`;
    const response = await send(path, {signal: AbortSignal.any([signal, connection.signal])});
    for await (const chunk of linesOf(response)) {
      clearTimeout(silenceTimer);
      lines = newestLines(lines.concat(chunk), maxBatch);
      lastLines = lastLines.concat(chunk).slice(-2);
      if (batchTimer === undefined) { // The first message says that the watch has started.
        await onOpen();
        flush();
        batchTimer = setInterval(flush, batchInterval);
      }
      expectMessage();
    }
    flush();
    throw ending;
  } catch (error) {
    if (connection.signal.aborted) throw ending;
    throw error instanceof ApiError ? error : unavailable('The connection to the server broke.');
  } finally {
    clearTimeout(silenceTimer);
    clearInterval(batchTimer);
    connection.abort();
  }
}

// Yields the complete lines of each chunk as it arrives.
async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  while (true) {
    const {value, done} = await reader.read();
    if (done) return;
    const lines = value.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield lines.filter(Boolean);
  }
}
