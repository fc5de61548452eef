// The overview: how much was decided, and what needs attention.
import {get} from '../lib/api.js';
import {now} from '../lib/clock.js';
import {fill, h} from '../lib/dom.js';
import {count, number, sum, time} from '../lib/format.js';
import {href} from '../lib/route.js';
import {stackedChart} from '../ui/chart.js';
import {beginning, gaps, welcome} from '../ui/gaps.js';
import {card, empty, heading, link, muted, outcomes, segments, stats} from '../ui/parts.js';
import {refreshing} from '../ui/refresh.js';
import {subjectLink} from '../ui/rows.js';

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;
const spans = new Map([['5m', 5 * minute], ['15m', 15 * minute], ['1h', hour], ['24h', day], ['7d', 7 * day]]);
const bucketCount = 60;
const maxRanked = 10; // The server lists no more flapping subjects than this.

const isoTime = milliseconds => new Date(milliseconds).toISOString();

async function hasDecisions(filters, signal) {
  const page = await get('/v1/decisions', {...filters, pageSize: 1}, signal);
  return page.decisions.length > 0;
}

function totals(counts, since) {
  const totalOf = outcome => sum(counts.buckets.map(bucket => bucket[outcome]));
  const listLink = (total, outcome) => link('/decisions', {outcome, since}, number(total));
  const refused = totalOf('refused');
  const flapping = counts.flapping.length;
  return stats([
    ['Decisions', listLink(sum(outcomes.map(totalOf)))],
    ['Changed something', listLink(totalOf('changed'), 'changed')],
    ['Refused', listLink(refused, 'refused'), refused > 0 && 'bad'],
    ['Flapping subjects', flapping < maxRanked ? flapping : `${flapping}+`, flapping > 0 && 'warn'],
  ]);
}

function outcomesCard(buckets, step) {
  const series = outcomes.map(name => ({name, className: name}));
  const columns = buckets.map(bucket => {
    const from = Date.parse(bucket.start);
    const to = from + step;
    const values = outcomes.map(name => Number(bucket[name]));
    return {from, to, values, href: href('/decisions', {since: bucket.start, until: isoTime(to)})};
  });
  return card('Decisions over time', stackedChart({label: 'Decisions by outcome', series, columns, gap: 0.25}));
}

function ranking(title, textIfEmpty, items, draw) {
  if (items.length === 0) return card(title, empty(textIfEmpty));
  return card(title, h('ul', {class: 'ranking'}, items.map(item => h('li', {}, draw(item)))));
}

const rankings = (counts, refusals, since) =>
  h('div', {class: 'thirds'},
    ranking('Flapping between answers', 'No subject keeps going back to an earlier answer.', counts.flapping, f => [
      h('div', {}, subjectLink(f.subject), h('small', {}, `${f.kind}, between ${count(f.answers, 'answer')}`)),
      muted(`${number(f.switches)} switches`),
    ]),
    ranking('Most common warnings', 'No warnings.', counts.warnings, warning => [
      link('/decisions', {warning: warning.code, since}, h('code', {}, warning.code)),
      muted(number(warning.count)),
    ]),
    ranking('Latest refusals', 'No refusals.', refusals, d => [
      h('div', {}, link('/decision', {id: d.id}, d.subject || d.kind), h('small', {title: d.summary}, d.summary)),
      muted(time(d.time)),
    ]));

async function overview(span, signal) {
  // The range ends at a whole step, so that the bars do not shift at each refresh.
  const step = span / bucketCount;
  const end = Math.ceil(now() / step) * step;
  const since = isoTime(end - span);
  const [counts, refusals] = await Promise.all([
    get('/v1/decisions:count', {since, until: isoTime(end), step: `${step / 1000}s`}, signal),
    get('/v1/decisions', {since, outcome: 'refused', pageSize: 5}, signal),
  ]);
  const rangeIsEmpty = counts.buckets.every(bucket => outcomes.every(outcome => Number(bucket[outcome]) === 0));
  if (rangeIsEmpty && !(await hasDecisions({}, signal))) return [gaps(counts), welcome()];
  return [
    gaps(counts),
    beginning(counts),
    totals(counts, since),
    outcomesCard(counts.buckets, step),
    rankings(counts, refusals.decisions, since),
  ];
}

// An hour, unless every record is so new that an hour would show almost nothing.
async function defaultSpanName(signal) {
  const hasOlder = await hasDecisions({until: isoTime(now() - spans.get('5m'))}, signal);
  return hasOlder ? '1h' : '5m';
}

export async function overviewPage({root, params, signal}) {
  const names = [...spans.keys()];
  const chosen = params.span ?? await defaultSpanName(signal);
  if (!spans.has(chosen)) throw new Error(`The span must be one of ${names.join(', ')}.`);
  const span = spans.get(chosen);
  // A long span is expensive to count, and it changes slowly.
  const interval = Math.min(minute, Math.max(3000, span / 300));
  const body = refreshing(loadSignal => overview(span, loadSignal), {interval, signal});
  fill(root,
    heading('Overview', 'What the controllers asked, and what umpire answered.', body.state,
      segments('Time range', names.map(name => [name, href('/overview', {span: name}), name === chosen]))),
    body.element);
  await body.loaded;
}
