// Calls the server's REST API.
import {syncClock} from './clock.js';
import {query} from './route.js';
import {hasUnsavedWork} from './unsaved.js';

// gRPC status codes.
export const Code = {
  invalidArgument: 3,
  deadlineExceeded: 4,
  permissionDenied: 7,
  resourceExhausted: 8,
  failedPrecondition: 9,
  unavailable: 14,
  unauthenticated: 16,
};

// The codes of errors that have no body from the server.
const codeOfStatus = {401: Code.unauthenticated, 403: Code.permissionDenied};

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

// Whether the same call may succeed a moment later. A request that is over a limit has the code of a busy server.
export const isTemporary = ({code, reason}) =>
  [Code.unavailable, Code.deadlineExceeded, Code.resourceExhausted].includes(code) && reason !== 'LIMIT_EXCEEDED';

export const unavailable = message => new ApiError({code: Code.unavailable, message});

// The server answers a reload with its sign-in page. If a reload has led back here, another one would do so too.
function reloadToSignIn() {
  if (performance.getEntriesByType('navigation')[0]?.type !== 'reload') location.reload();
}

// Like fetch, but it throws an ApiError unless the call succeeds.
// If the session has ended it shows the sign-in page, unless the user would lose work.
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
  if (response.status === 401 && !hasUnsavedWork()) reloadToSignIn();
  if (response.status === 403) dispatchEvent(new Event('permissiondenied'));

  // An error from a proxy is not JSON. An error from a stream is inside the field "error".
  const body = await response.json().catch(() => ({}));
  throw new ApiError({
    code: codeOfStatus[response.status] ?? Code.unavailable,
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
  const headers = {'Content-Type': 'application/json'};
  const response = await send(path, {method: 'POST', headers, body, signal});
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
