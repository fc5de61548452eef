// The server's clock. The browser's clock may be hours wrong, and every record has the server's time.

let offset = 0;
let isSet = false;

export const isClockSet = () => isSet;

// In milliseconds, like Date.now(). It is right to a second once the server has answered any call.
export const now = () => Date.now() + offset;

// Corrects the clock by a response's Date header. sentAt is the browser's time when the request was sent.
// The header has whole seconds, so it gives only bounds. A clock that is within them is not changed.
export function syncClock(response, sentAt) {
  isSet = true;
  const date = Date.parse(response.headers.get('Date'));
  if (Number.isNaN(date)) return;
  offset = Math.min(Math.max(offset, date - Date.now()), date + 1000 - sentAt);
}
