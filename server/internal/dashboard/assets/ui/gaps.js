// Says what is missing from the history.
import {exampleCall} from '../draw/kinds.js';
import {h} from '../lib/dom.js';
import {count, dateTime} from '../lib/format.js';
import {session} from '../lib/session.js';
import {command} from './command.js';
import {callout, link} from './parts.js';

// Takes a reply of CountDecisions.
export const gaps = ({dropped, unwritten, changesOnly}) => [
  Number(unwritten) > 0 && callout('warn', h('b', {}, `${count(unwritten, 'decision')} not shown yet. `),
    'The server cannot write to its history store. It keeps them in a queue, and keeps trying.'),
  Number(dropped) > 0 && callout('warn', h('b', {}, `${count(dropped, 'record')} dropped. `),
    'The store was too slow or was down, so some decisions of this server are missing here.'),
  changesOnly && callout('plain', 'This server records only changes, warnings and refusals.'),
];

const isAfter = (time, since) => Boolean(time) && !(Date.parse(time) <= Date.parse(since));

// Takes a HistoryStart, and says where the history begins. It returns '' if that is not after since.
export const beginningText = (start, since) => [
  isAfter(start?.time, since) && `The history begins at ${dateTime(start.time)}. Earlier decisions may be missing.`,
  isAfter(start?.largeRecords, since) && `Large records from before ${dateTime(start.largeRecords)} were evicted.`,
].filter(Boolean).join(' ');

// The time in milliseconds from which the history is complete, or undefined if that is not after since.
export function completeFrom(start, since) {
  const time = start?.largeRecords ?? start?.time;
  return isAfter(time, since) ? Date.parse(time) : undefined;
}

export const missedRecords = missed =>
  callout('warn', h('b', {}, `${count(missed, 'record')} missed. `),
    'The server evicted or dropped them before it could send them. Some may not match the filters.');

// Shown while the history is empty.
export const welcome = () =>
  h('section', {class: 'card welcome'},
    h('h2', {}, 'No decisions yet'),
    h('p', {}, 'Every decision of this server appears here, with its reasons. ', exampleCall.description),
    command(exampleCall.route, exampleCall.request).element,
    h('p', {},
      'You can also ', session.mayDecide && [link('/plan', {}, 'plan some manifests'), ', or '],
      'run ', h('code', {}, 'umpire demo'), ' to watch a simulated fleet.'));
