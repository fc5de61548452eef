// Says why there is no answer.
import {Code} from '../lib/api.js';
import {h} from '../lib/dom.js';
import {badge, callout, link} from './parts.js';

// Takes an Error, an ApiError or a recorded Refusal.
export function failure({code, reason, message, fields = [], historyOff}) {
  if (historyOff) {
    return h('section', {class: 'card welcome'},
      h('h2', {}, 'History is off'),
      h('p', {}, 'This server keeps no record of its decisions. Start it with ', h('code', {}, '--history memory'),
        ' or a PostgreSQL URL to see them here. The ', link('/plan', {}, 'plan page'), ' works without it.'));
  }
  const box = callout('bad',
    code === Code.permissionDenied && h('b', {}, 'A permission is missing. '),
    reason && [badge(reason, 'bad'), ' '],
    message,
    fields.length > 0 && h('ul', {}, fields.map(bad => h('li', {}, h('code', {}, bad.field), ' ', bad.description))));
  box.setAttribute('role', 'alert');
  return box;
}
