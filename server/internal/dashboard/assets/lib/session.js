// Who the caller is, and what it may do.
import {get} from './api.js';

const timeoutMilliseconds = 5000;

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

export async function loadSession() {
  Object.assign(session, await get('/session', {}, AbortSignal.timeout(timeoutMilliseconds)));
}
