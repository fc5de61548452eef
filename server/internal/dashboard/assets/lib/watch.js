// Follows the stream of decisions, and reconnects when it breaks.
import {ApiError, Code, open, sleep} from './api.js';
import {query} from './route.js';

const batchInterval = 250;
const longestRetry = 10_000;

// Calls onOpen for each connection, onBatch with the newest `keep` decisions a few times a
// second, and onBreak with each failure. It returns when the signal ends.
export async function watch(filters, {keep, signal, onOpen, onBatch, onBreak}) {
  let retry = 500;
  while (!signal.aborted) {
    const connection = new AbortController();
    let lines = [];
    // Only lines that will be shown are parsed, so a flood costs little more than a trickle.
    const flush = () => {
      const messages = lines.map(line => JSON.parse(line));
      lines = [];
      const decisions = messages.flatMap(message => message.result?.decision ?? []);
      if (decisions.length > 0 && !signal.aborted) onBatch(decisions);
      return messages.at(-1)?.error;
    };
    let timer;
    let status;
    try {
      const response = await open(`/v1/decisions:watch${query(filters)}`, {
        signal: AbortSignal.any([signal, connection.signal]),
      });
      for await (const chunk of linesOf(response)) {
        lines = lines.concat(chunk).slice(-keep);
        if (timer !== undefined) continue;
        await onOpen();
        retry = 500;
        timer = setInterval(() => (status = flush() ?? status), batchInterval);
      }
      throw new ApiError(flush() ?? status ?? {code: Code.unavailable, message: 'The stream ended.'});
    } catch (error) {
      if (!signal.aborted) onBreak(error);
    } finally {
      clearInterval(timer);
      connection.abort();
    }
    await sleep(retry, signal);
    retry = Math.min(retry * 2, longestRetry);
  }
}

// Yields the whole lines of each chunk as it arrives.
async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = '';
  for (;;) {
    const {value, done} = await reader.read();
    if (done) return;
    const lines = value.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop();
    yield lines.filter(Boolean);
  }
}
