// The kinds of record. Only the files in this folder name a decision.
import {h} from '../lib/dom.js';
import {card, empty, noteList, warningsCard} from '../ui/parts.js';
import {drawConditions} from './conditions.js';
import {drawOwnership} from './ownership.js';
import {drawPlacement} from './placement.js';
import {drawPlan, planExplanation} from './plan.js';
import {drawRemedy} from './remedy.js';
import {drawSchedule} from './schedule.js';
import {drawSplit} from './split.js';
import {drawSplitTimeline} from './timeline.js';

// A test fails if a decision is missing here. Each kind has:
//   route: where its requests are sent.
//   draw(request, reply, options): draws one answer. The reply has every list and scalar.
//     The request may have been edited or left out, so it may lack any field.
//   drawTimeline(decisions, end, state), optional: draws one subject's records of this kind, which come oldest first.
//   explanationOf(reply), optional: for a reply that has no field "explanation".
//   drawsWarnings, optional: says that draw shows the reply's warnings itself.
export const kinds = new Map([
  ['split', {route: '/v1/replicas:split', draw: drawSplit, drawTimeline: drawSplitTimeline}],
  ['schedule', {route: '/v1/fleet:schedule', draw: drawSchedule}],
  ['ownership', {route: '/v1/ownership:resolve', draw: drawOwnership}],
  ['remedy', {route: '/v1/remedies:calculate', draw: drawRemedy}],
  ['placement', {route: '/v1/placement:merge', draw: drawPlacement}],
  ['conditions', {route: '/v1/conditions:update', draw: drawConditions}],
  ['plan', {route: '/v1/plan', draw: drawPlan, explanationOf: planExplanation, drawsWarnings: true}],
]);

// The call that the dashboard suggests while the history is empty.
export const exampleCall = {
  description: 'Ask it to split nine replicas over two clusters:',
  route: kinds.get('split').route,
  request: {subject: 'deployment/shop/web', replicas: 9, targets: [{name: 'east', weight: 2}, {name: 'west'}]},
};

// options.explainedReply, if any, answers the same request with explain set. A record may lack its request.
export const drawAnswer = (kind, request, reply, options = {}) => [
  kinds.get(kind)?.draw(request ?? {}, reply, {...options, hasRequest: request !== undefined}),
  !kinds.get(kind)?.drawsWarnings && warningsCard(reply.warnings),
];

// Takes one subject's records, newest first, the time in milliseconds at which the axis ends, and its current state.
export const drawTimelines = (decisions, end, state) =>
  [...kinds].map(([name, kind]) => kind.drawTimeline?.(decisions.filter(d => d.kind === name).reverse(), end, state));

export const explanationOf = (kind, reply) => reply.explanation ?? kinds.get(kind).explanationOf(reply);

export const withExplanation = (drawing, explanation) =>
  h('div', {class: 'beside'},
    h('div', {class: 'stack'}, drawing),
    card('Why', noteList(explanation) || empty('There is nothing more to explain.')));
