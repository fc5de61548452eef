// Draws a split: each target's replicas before and after, and its failure domains.
import {h, svg} from '../lib/dom.js';
import {count, max, number, sum} from '../lib/format.js';
import {badge, callout, card, delta, legend, muted, paged, stats, table} from '../ui/parts.js';

function boundsText({floor, ceiling}) {
  if (ceiling === undefined) return floor > 0 ? `at least ${number(floor)}` : '';
  if (floor === ceiling) return `exactly ${number(floor)}`;
  return floor > 0 ? `${number(floor)} to ${number(ceiling)}` : `at most ${number(ceiling)}`;
}

// scale is the number of replicas at the right edge.
function bar(target, scale) {
  const {name, before, replicas, floor, ceiling} = target;
  const percent = value => `${(value / scale) * 100}%`;
  const marker = (value, className) =>
    svg('line', {class: className, x1: percent(value), x2: percent(value), y1: 0, y2: 38});
  const bounds = boundsText(target);
  const description = `${name}: from ${before} to ${replicas} replicas${bounds && `, ${bounds}`}`;
  return h('li', {},
    h('div', {class: 'name'}, h('b', {}, name), h('small', {}, bounds)),
    svg('svg', {height: 38, role: 'img', 'aria-label': description},
      svg('rect', {class: 'track', y: 15, height: 18, rx: 4, width: '100%'}),
      svg('rect', {class: 'unchanged', y: 5, height: 7, rx: 3, width: percent(before)}),
      svg('rect', {class: 'changed', y: 15, height: 18, rx: 4, width: percent(replicas)}),
      floor > 0 && marker(floor, 'floor'),
      ceiling <= scale && marker(ceiling, 'ceiling')),
    h('div', {class: 'change'}, muted(`${number(before)} → `), h('b', {}, number(replicas)), delta(target.delta)));
}

function scaleOf(targets) {
  const longestBar = max(targets.flatMap(target => [1, target.before, target.replicas, target.floor ?? 0]));
  // A very high ceiling would make every bar tiny, so it is shown only as text.
  const ceilings = targets.map(target => target.ceiling).filter(ceiling => ceiling <= 2 * longestBar);
  return max([longestBar, ...ceilings]) * 1.04;
}

function worstLoss(request, {survivors, warnings}, worst, placed) {
  const tone = warnings.some(({code}) => code === 'CANNOT_SURVIVE') ? 'bad' : 'plain';
  const asked = request.balanced?.survive?.minAvailable;
  const base = String(asked).endsWith('%') ? ` of its total of ${number(request.replicas)}` : '';
  return callout(tone, 'The worst loss is ', h('b', {}, worst.name),
    `. It leaves ${number(survivors ?? placed - worst.replicas)} of ${count(placed, 'replica')}. `,
    asked !== undefined && `The request asks to keep ${asked}${base}.`,
    survivors === undefined && 'The request does not ask to survive it.');
}

// The whole bar is every replica. The solid part still runs after the domain is lost.
function lossBar(lost, placed) {
  const left = `${((placed - lost) / placed) * 100}%`;
  return svg('svg', {class: 'loss', 'aria-hidden': 'true'},
    svg('rect', {class: 'changed', height: '100%', width: left}),
    svg('rect', {class: 'lost', x: left, height: '100%', width: `${(lost / placed) * 100}%`}));
}

function domainsCard(request, reply, placed) {
  const domains = reply.domains.toSorted((a, b) => b.replicas - a.replicas);
  const replicasOn = new Map(reply.targets.map(target => [target.name, target.replicas]));
  const cellsOf = ({name, targets, replicas}) => [
    [name, ' ', placed > 0 && replicas === domains[0].replicas && badge('worst', 'warn')],
    h('span', {class: 'badges'}, targets.map(target =>
      h('span', {class: 'share'}, `${target} `, h('b', {}, number(replicasOn.get(target)))))),
    number(replicas),
    h('div', {class: 'left'}, h('b', {}, number(placed - replicas)), placed > 0 && lossBar(replicas, placed)),
  ];
  return card('Failure domains',
    placed > 0 && worstLoss(request, reply, domains[0], placed),
    table('Failure domains', ['Domain', 'Targets', 'Replicas', 'Left if lost'], domains, cellsOf, 'domains'));
}

export function drawSplit(request, reply, {explainedReply}) {
  // Only a reply with an explanation has the bounds.
  const bounds = new Map((explainedReply ?? reply).targets.map(({name, floor, ceiling}) => [name, {floor, ceiling}]));
  const targets = reply.targets.map(target =>
    ({...target, ...bounds.get(target.name), before: target.replicas - target.delta}));
  const scale = scaleOf(targets);
  const placed = sum(targets.map(target => target.replicas));
  const bars = h('ul', {class: 'bars'});
  return [
    stats([
      ['Placed', placed],
      ['Moved', reply.moves],
      reply.surplus > 0
        ? ['Surplus', reply.surplus, reply.survivors === undefined && 'warn'] // under survive, it is wanted
        : ['Unplaced', reply.unplaced, reply.unplaced > 0 && 'bad'],
      ['Strategy', reply.strategy, 'word'],
    ]),
    reply.domains.length > 0 && domainsCard(request, reply, placed),
    card('Replicas',
      legend([['unchanged', 'before'], ['changed', 'after'], ['floor', 'floor'], ['ceiling', 'ceiling']]),
      bars,
      paged(bars, targets, target => bar(target, scale))),
  ];
}
