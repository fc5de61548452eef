// Calls the server's REST API.
import {query} from './route.js';

// gRPC status codes.
export const Code = {permissionDenied: 7, unavailable: 14};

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

// Like fetch, but it throws an ApiError unless the call succeeds.
export async function send(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch (error) {
    if (options.signal?.aborted) throw error;
    throw new ApiError({code: Code.unavailable, message: 'The server cannot be reached.'});
  }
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

export async function get(path, params, signal) {
  const response = await send(path + query(params), {signal});
  return response.json();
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
