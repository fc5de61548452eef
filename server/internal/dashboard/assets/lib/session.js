// Who the caller is, and what it may do.
import {get} from './api.js';

const timeoutMilliseconds = 5000;
const retryMilliseconds = 2000;

// Until the server has answered, the caller is taken to have every permission. The server checks each call anyway.
export const session = {
  caller: '',
  signedIn: false,
  notice: '',
  version: '',
  permissions: ['decide', 'history'],
  howToGrant: {},

  may(permission) {
    return this.permissions.includes(permission);
  },
  get mayDecide() {
    return this.may('decide');
  },
  get mayRead() {
    return this.may('history');
  },
};

// What a page may have used when it was drawn.
const accessNow = () => [session.signedIn, session.permissions].join();

// Loads the session, and tries again until the server answers. It loads it again after each refusal, because
// permissions can change. It calls onResult after each attempt. The promise is for the first one.
export function followSession(onResult) {
  let isLoading = false;
  let retryTimer;
  async function load() {
    if (isLoading) return;
    isLoading = true;
    clearTimeout(retryTimer);
    const before = accessNow();
    const reply = await get('/session', {}, AbortSignal.timeout(timeoutMilliseconds)).catch(() => undefined);
    Object.assign(session, reply);
    isLoading = false;
    if (!reply) retryTimer = setTimeout(load, retryMilliseconds);
    onResult({isKnown: reply !== undefined, hasChanged: accessNow() !== before});
  }
  addEventListener('permissiondenied', load);
  return load();
}
