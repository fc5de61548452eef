// The kinds of decision: where each is asked, and how its answer is drawn.
import {h} from '../lib/dom.js';
import {card, empty, notes} from '../ui/parts.js';
import {drawConditions} from './conditions.js';
import {drawOwnership} from './ownership.js';
import {drawPlacement} from './placement.js';
import {drawPlan} from './plan.js';
import {drawRemedy} from './remedy.js';
import {drawSplit} from './split.js';

// A reply has every list and scalar. A request may have been edited or cut, and lack any field.
export const kinds = new Map([
  ['split', {route: '/v1/replicas:split', draw: drawSplit}],
  ['ownership', {route: '/v1/ownership:resolve', draw: drawOwnership}],
  ['remedy', {route: '/v1/remedies:calculate', draw: drawRemedy}],
  ['placement', {route: '/v1/placement:merge', draw: drawPlacement}],
  ['conditions', {route: '/v1/conditions:update', draw: drawConditions}],
  ['plan', {route: '/v1/plan', draw: drawPlan}],
]);

// explainedReply, if there is one, answers the same request with explain set.
export const answer = (kind, request, reply, explainedReply) => [
  kinds.get(kind)?.draw(request, reply, {explainedReply}),
  reply.warnings?.length > 0 && card('Warnings', notes(reply.warnings, 'warn')),
];

export const explained = (drawing, explanation) =>
  h('div', {class: 'beside'},
    h('div', {class: 'stack'}, drawing),
    card('Why', notes(explanation) || empty('There is nothing more to explain.')));
