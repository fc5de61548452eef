// Says what is missing from the history.
import {exampleCall} from '../draw/kinds.js';
import {get} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {count, dateTime} from '../lib/format.js';
import {session} from '../lib/session.js';
import {command} from './command.js';
import {callout, link} from './parts.js';

// Takes a reply of CountDecisions.
export const gaps = ({dropped, changesOnly}) => [
  Number(dropped) > 0 && callout('warn', h('b', {}, `${count(dropped, 'record')} dropped. `),
    'The store was too slow or was down, so some decisions of this server are missing here.'),
  changesOnly && callout('plain', 'This server records only changes, warnings and refusals.'),
];

// Takes a reply of CountDecisions, and says where the history begins if that is within the counted range.
export function beginning({start, buckets}) {
  const isInRange = time => time && Date.parse(time) > Date.parse(buckets[0].start);
  const sentences = [
    isInRange(start?.time) && `The history begins at ${dateTime(start.time)}. Earlier decisions may be missing. `,
    isInRange(start?.largeRecords) && `Large records from before ${dateTime(start.largeRecords)} were evicted.`,
  ].filter(Boolean);
  return sentences.length > 0 && callout('plain', ...sentences);
}

export const missedRecords = missed =>
  callout('warn', h('b', {}, `${count(missed, 'record')} missed. `),
    'The server evicted or dropped them before it could send them. Some may not match the filters.');

// Like gaps, for a page that does not count decisions itself.
export function fetchGaps(signal) {
  const element = h('div', {class: 'stack'});
  const now = Date.now();
  const lastSecond = {since: new Date(now - 1000).toISOString(), until: new Date(now).toISOString(), step: '1s'};
  // An error is ignored, because the page's own call fails in the same way and shows it.
  get('/v1/decisions:count', lastSecond, signal).then(counts => fill(element, gaps(counts)), () => {});
  return element;
}

// Shown while the history is empty.
export const welcome = () =>
  h('section', {class: 'card welcome'},
    h('h2', {}, 'No decisions yet'),
    h('p', {}, 'Every decision of this server appears here, with its reasons. ', exampleCall.description),
    command(exampleCall.route, exampleCall.request).element,
    h('p', {},
      'You can also ', session.mayDecide && [link('/plan', {}, 'plan some manifests'), ', or '],
      'run ', h('code', {}, 'umpire demo'), ' to watch a simulated fleet.'));
