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

function worstLoss({survivors, warnings}, worst, placed) {
  const tone = warnings.some(({code}) => code === 'CANNOT_SURVIVE') ? 'bad' : 'plain';
  return callout(tone, 'The worst loss is ', h('b', {}, worst.name),
    `. It leaves ${number(survivors)} of ${count(placed, 'replica')}.`);
}

function domainsCard(reply, placed) {
  const domains = reply.domains.toSorted((a, b) => b.replicas - a.replicas);
  const showsLoss = reply.survivors !== undefined && placed > 0;
  const cellsOf = ({name, targets, replicas}) => [
    name,
    targets.join(', '),
    number(replicas),
    [number(placed - replicas), ' ', showsLoss && replicas === domains[0].replicas && badge('worst', 'warn')],
  ];
  return card('Failure domains',
    showsLoss && worstLoss(reply, domains[0], placed),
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
    card('Replicas',
      legend([['unchanged', 'before'], ['changed', 'after'], ['floor', 'floor'], ['ceiling', 'ceiling']]),
      bars,
      paged(bars, targets, target => bar(target, scale))),
    reply.domains.length > 0 && domainsCard(reply, placed),
  ];
}
