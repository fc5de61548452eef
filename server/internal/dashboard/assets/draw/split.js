// A split: each target's replicas before and after, with its bounds.
import {h, svg} from '../lib/dom.js';
import {most, number, sum} from '../lib/format.js';
import {card, delta, figures, legend, muted, portions} from '../ui/parts.js';

function boundsText({floor, ceiling}) {
  if (ceiling === undefined) return floor > 0 ? `at least ${number(floor)}` : '';
  if (floor === ceiling) return `exactly ${number(floor)}`;
  return floor > 0 ? `${number(floor)} to ${number(ceiling)}` : `at most ${number(ceiling)}`;
}

function bar(target, scale) {
  const {name, before, replicas, floor, ceiling} = target;
  const at = value => `${(value / scale) * 100}%`;
  const mark = (value, className) => svg('line', {class: className, x1: at(value), x2: at(value), y1: 0, y2: 38});
  const bounds = boundsText(target);
  return h('li', {},
    h('div', {class: 'name'}, h('b', {}, name), h('small', {}, bounds)),
    svg('svg', {height: 38, role: 'img', 'aria-label': `${name}: from ${before} to ${replicas} replicas${bounds && `, ${bounds}`}`},
      svg('rect', {class: 'track', y: 15, height: 18, rx: 4, width: '100%'}),
      svg('rect', {class: 'unchanged', y: 5, height: 7, rx: 3, width: at(before)}),
      svg('rect', {class: 'changed', y: 15, height: 18, rx: 4, width: at(replicas)}),
      floor > 0 && mark(floor, 'floor'),
      ceiling <= scale && mark(ceiling, 'ceiling')),
    h('div', {class: 'change'}, muted(`${number(before)} → `), h('b', {}, number(replicas)), delta(target.delta)));
}

export function drawSplit(request, reply, {explainedReply}) {
  const bounds = new Map((explainedReply ?? reply).targets.map(({name, floor, ceiling}) => [name, {floor, ceiling}]));
  const targets = reply.targets.map(t => ({...t, ...bounds.get(t.name), before: t.replicas - t.delta}));
  const longest = most(targets.flatMap(t => [1, t.before, t.replicas, t.floor ?? 0]));
  // A distant ceiling would flatten every bar, so it is only written.
  const scale = most([longest, ...targets.map(t => t.ceiling).filter(ceiling => ceiling <= 2 * longest)]) * 1.04;
  const bars = h('ul', {class: 'bars'});
  return [
    figures([
      ['Placed', sum(targets.map(t => t.replicas))],
      ['Moved', reply.moves],
      reply.surplus > 0 ? ['Surplus', reply.surplus, 'warn'] : ['Unplaced', reply.unplaced, reply.unplaced > 0 && 'bad'],
      ['Strategy', reply.strategy, 'word'],
    ]),
    card('Replicas',
      legend([['unchanged', 'before'], ['changed', 'after'], ['floor', 'floor'], ['ceiling', 'ceiling']]),
      bars, portions(bars, targets, target => bar(target, scale))),
  ];
}
