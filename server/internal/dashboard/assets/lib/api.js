// Calls the server's REST API.
import {query} from './route.js';

export const Code = {permissionDenied: 7, failedPrecondition: 9, unavailable: 14};

// A google.rpc.Status.
export class ApiError extends Error {
  constructor({code, message, details = []}) {
    super(message);
    this.code = code;
    this.reason = details.find(detail => detail.reason)?.reason;
    this.fields = details.flatMap(detail => detail.fieldViolations ?? []);
    this.historyOff = false;
  }
}

export async function open(path, options) {
  let response;
  try {
    response = await fetch(path, options);
  } catch (error) {
    if (options.signal?.aborted) throw error;
    throw new ApiError({code: Code.unavailable, message: 'The server cannot be reached.'});
  }
  if (response.ok) return response;
  if (response.status === 401) location.reload(); // The server answers with its sign-in page.

  // A proxy's error is not JSON, and a stream's is wrapped.
  const body = await response.json().catch(() => ({}));
  const error = new ApiError({
    code: response.status === 403 ? Code.permissionDenied : Code.unavailable,
    message: `The server answered with HTTP status ${response.status}.`,
    ...(body.error ?? body),
  });
  error.historyOff = error.code === Code.failedPrecondition && path.startsWith('/v1/decisions');
  throw error;
}

export const get = async (path, params, signal) => (await open(path + query(params), {signal})).json();

export const post = async (path, body, signal) =>
  (await open(path, {method: 'POST', headers: {'Content-Type': 'application/json'}, body, signal})).json();

// Waits, but no longer than the signal lasts.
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
