// Says why there is no answer.
import {Code, isHistoryOff} from '../lib/api.js';
import {h} from '../lib/dom.js';
import {badge, callout, link} from './parts.js';

const historyOffCard = () =>
  h('section', {class: 'card welcome'},
    h('h2', {}, 'History is off'),
    h('p', {},
      'This server keeps no record of its decisions. To see them here, start it with ',
      h('code', {}, '--history memory'), ' or a PostgreSQL URL. The ',
      link('/plan', {}, 'plan page'), ' works without history.'));

// Takes an Error, an ApiError or a recorded Refusal.
export function errorBox(error) {
  if (isHistoryOff(error)) return historyOffCard();
  const {code, reason, message, fields = []} = error;
  const fieldItems = fields.map(({field, description}) => h('li', {}, h('code', {}, field), ' ', description));
  const box = callout('bad',
    code === Code.permissionDenied && h('b', {}, 'A permission is missing. '),
    reason && [badge(reason, 'bad'), ' '],
    message,
    fields.length > 0 && h('ul', {}, fieldItems));
  box.setAttribute('role', 'alert');
  return box;
}
