// Follows the stream of decisions, and reconnects when it breaks.
import {ApiError, Code, send, sleep} from './api.js';
import {query} from './route.js';

// In milliseconds.
const batchInterval = 250;
const firstRetryDelay = 500;
const maxRetryDelay = 10_000;

// Calls onOpen for each connection, and onError for each failure. A few times a second, it calls onBatch
// with the newest decisions, at most maxBatch of them. It calls onMissed with each new number of records that
// the server could not send. It returns when the signal aborts.
export async function watch(filters, {maxBatch, signal, onOpen, onBatch, onMissed, onError}) {
  let retryDelay = firstRetryDelay;
  const opened = async () => {
    await onOpen();
    retryDelay = firstRetryDelay;
  };
  while (!signal.aborted) {
    try {
      await readStream(filters, {maxBatch, signal, onOpen: opened, onBatch, onMissed});
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
    await sleep(retryDelay, signal);
    retryDelay = Math.min(retryDelay * 2, maxRetryDelay);
  }
}

// Reads one connection. It always ends by throwing the cause.
async function readStream(filters, {maxBatch, signal, onOpen, onBatch, onMissed}) {
  const connection = new AbortController();
  let lines = [];
  let endStatus = {code: Code.unavailable, message: 'The stream ended.'};
  let timer;
  let missed = 0;

  // Only the lines that will be shown are parsed, so a busy stream costs little more than a quiet one.
  const flush = () => {
    const messages = lines.map(line => JSON.parse(line));
    lines = [];
    endStatus = messages.at(-1)?.error ?? endStatus;
    const decisions = messages.flatMap(message => message.result?.decision ?? []);
    if (decisions.length > 0 && !signal.aborted) onBatch(decisions);
    // Every message has the total, so the lines that were not parsed do not matter.
    const total = Number(messages.findLast(message => message.result)?.result.missed ?? 0);
    if (total > missed && !signal.aborted) onMissed(total - missed);
    missed = Math.max(missed, total);
  };

  try {
    const path = `/v1/decisions:watch${query(filters)}`;
    const response = await send(path, {signal: AbortSignal.any([signal, connection.signal])});
    for await (const chunk of linesOf(response)) {
      lines = lines.concat(chunk).slice(-maxBatch);
      if (timer === undefined) { // The first message says that the watch has started.
        await onOpen();
        timer = setInterval(flush, batchInterval);
      }
    }
    flush();
    throw new ApiError(endStatus);
  } finally {
    clearInterval(timer);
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
