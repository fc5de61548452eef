// Says what the record lacks.
import {get} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {count} from '../lib/format.js';
import {command} from './command.js';
import {callout, link} from './parts.js';

export const gaps = ({dropped, changesOnly}) => [
  Number(dropped) > 0 && callout('warn', h('b', {}, `${count(dropped, 'record')} dropped. `),
    'The store could not keep up, so some decisions made since this server started are missing here.'),
  changesOnly && callout('plain', 'This server records only changes, warnings and refusals.'),
];

// For pages that need no counts of their own.
export function gapsNow(signal) {
  const element = h('div', {class: 'stack'});
  const now = Date.now();
  const span = {since: new Date(now - 1000).toISOString(), until: new Date(now).toISOString(), step: '1s'};
  // The page's own call fails in the same way, and reports it.
  get('/v1/decisions:count', span, signal).then(counts => fill(element, gaps(counts)), () => {});
  return element;
}

const firstCall = {subject: 'deployment/shop/web', replicas: 9, targets: [{name: 'east', weight: 2}, {name: 'west'}]};

export const welcome = () =>
  h('section', {class: 'card welcome'},
    h('h2', {}, 'No decisions yet'),
    h('p', {}, 'Every decision this server makes appears here, with its reasons. Ask it to split nine replicas over two clusters:'),
    command('/v1/replicas:split', firstCall).element,
    h('p', {}, 'Or ', link('/plan', {}, 'plan some manifests'), ', or run ', h('code', {}, 'umpire demo'), ' to watch a simulated fleet.'));
