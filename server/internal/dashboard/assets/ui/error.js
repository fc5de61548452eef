// Says why there is no answer.
import {Code, isHistoryOff} from '../lib/api.js';
import {h} from '../lib/dom.js';
import {session} from '../lib/session.js';
import {badge, callout, link} from './parts.js';

const historyOffCard = () =>
  h('section', {class: 'card welcome'},
    h('h2', {}, 'History is off'),
    h('p', {},
      'This server keeps no record of its decisions. To see them here, start it with ',
      h('code', {}, '--history memory'), ' or a PostgreSQL URL.',
      session.mayDecide && [' The ', link('/plan', {}, 'plan page'), ' works without history.']));

// Signing in in this tab would lose what the user has typed.
const signedOut = () =>
  callout('warn', h('b', {}, 'You are not signed in. '),
    h('a', {href: location.href, target: '_blank'}, 'Sign in in a new tab'), ', and then try again.');

function refusal({code, reason, message, fields = []}) {
  if (code === Code.unauthenticated) return signedOut();
  if (code === Code.permissionDenied) return callout('warn', h('b', {}, 'A permission is missing. '), message);
  const fieldItems = fields.map(({field, description}) => h('li', {}, h('code', {}, field), ' ', description));
  return callout('bad', reason && [badge(reason, 'bad'), ' '], message, fields.length > 0 && h('ul', {}, fieldItems));
}

// Takes an Error, an ApiError or a recorded Refusal.
export function errorBox(error) {
  if (isHistoryOff(error)) return historyOffCard();
  const box = refusal(error);
  box.setAttribute('role', 'alert');
  return box;
}
