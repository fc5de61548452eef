// Calls the server's REST API.
import {syncClock} from './clock.js';
import {query} from './route.js';

// gRPC status codes.
export const Code = {deadlineExceeded: 4, permissionDenied: 7, resourceExhausted: 8, unavailable: 14};

// A google.rpc.Status.
export class ApiError extends Error {
  constructor({code, message, details = []}) {
    super(message);
    this.code = code;
    this.reason = details.find(detail => detail.reason)?.reason;
    this.fields = details.flatMap(detail => detail.fieldViolations ?? []);
  }
}

export const isHistoryOff = error => error.reason === 'HISTORY_OFF';

// Whether the same call may succeed a moment later.
export const isTemporary = ({code}) => [Code.unavailable, Code.deadlineExceeded, Code.resourceExhausted].includes(code);

export const unavailable = message => new ApiError({code: Code.unavailable, message});

// Like fetch, but it throws an ApiError unless the call succeeds.
export async function send(path, options) {
  const sentAt = Date.now();
  let response;
  try {
    response = await fetch(path, options);
  } catch (error) {
    if (options.signal?.aborted) throw error;
    throw unavailable('The server cannot be reached.');
  }
  syncClock(response, sentAt);
  if (response.ok) return response;
  if (response.status === 401) location.reload(); // The server answers with its sign-in page.

  // An error from a proxy is not JSON. An error from a stream is inside the field "error".
  const body = await response.json().catch(() => ({}));
  throw new ApiError({
    code: response.status === 403 ? Code.permissionDenied : Code.unavailable,
    message: `The server answered with HTTP status ${response.status}.`,
    ...(body.error ?? body),
  });
}

const readTimeoutSeconds = 30;

// A frozen server keeps its connections open, so a read has a time limit.
export async function get(path, params, signal) {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), readTimeoutSeconds * 1000);
  try {
    const response = await send(path + query(params), {signal: AbortSignal.any([limit.signal, signal ?? []].flat())});
    return await response.json();
  } catch (error) {
    if (limit.signal.aborted) throw unavailable(`The server did not answer within ${readTimeoutSeconds} s.`);
    throw error instanceof ApiError || signal?.aborted ? error : unavailable('The answer was cut off, or is not JSON.');
  } finally {
    clearTimeout(timer);
  }
}

export async function post(path, body, signal) {
  const response = await send(path, {method: 'POST', headers: {'Content-Type': 'application/json'}, body, signal});
  return response.json();
}

// Waits for the time to pass, or for the signal to abort.
export function sleep(milliseconds, signal) {
  return new Promise(resolve => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal.addEventListener('abort', wake);
  });
}
