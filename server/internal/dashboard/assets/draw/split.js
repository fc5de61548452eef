// Draws a split: each target's replicas before and after, its failure domains, and how they change over time.
import {h, svg} from '../lib/dom.js';
import {count, max, number, sum} from '../lib/format.js';
import {href} from '../lib/route.js';
import {stackedChart} from '../ui/chart.js';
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

const colourCount = 8;

// Chooses the targets that get a colour of their own: those with the most replicas. The others share one.
function largestTargets(splits) {
  const totals = new Map();
  for (const {name, replicas} of splits.flatMap(d => d.reply.targets)) {
    totals.set(name, (totals.get(name) ?? 0) + replicas);
  }
  const bySize = [...totals.keys()].sort().sort((a, b) => totals.get(b) - totals.get(a));
  const names = bySize.length > colourCount ? bySize.slice(0, colourCount - 1) : bySize;
  return {names: names.sort(), otherCount: totals.size - names.length};
}

export function drawSplitTimeline(decisions) {
  const splits = decisions.filter(d => d.reply?.targets.length > 0);
  if (splits.length === 0) return false;

  const {names, otherCount} = largestTargets(splits);
  const series = names.map((name, i) => ({name, className: `series-${i}`}));
  if (otherCount > 0) series.push({name: `${otherCount} others`, className: 'unchanged'});

  // A column ends at the next split. The last one gets an average width, and at least a thirtieth of the range.
  const times = splits.map(d => Date.parse(d.time));
  const lastWidth = Math.max(1, (times.at(-1) - times[0]) / Math.min(times.length, 30));
  const columns = splits.map((d, i) => {
    const replicas = new Map(d.reply.targets.map(target => [target.name, target.replicas]));
    const values = names.map(name => replicas.get(name) ?? 0);
    if (otherCount > 0) values.push(sum([...replicas.values()]) - sum(values));
    const from = times[i];
    const to = Math.max(from, times[i + 1] ?? from + lastWidth);
    return {from, to, values, href: href('/decision', {id: d.id})};
  });
  return card('Replicas per cluster', stackedChart({label: 'Replicas per cluster', series, columns}));
}
