// The overview: how much was decided, and what needs attention.
import {get} from '../lib/api.js';
import {now} from '../lib/clock.js';
import {fill, h} from '../lib/dom.js';
import {count, number, sum, time} from '../lib/format.js';
import {oneOf} from '../lib/params.js';
import {href} from '../lib/route.js';
import {isoTime} from '../lib/times.js';
import {stackedChart} from '../ui/chart.js';
import {beginningText, completeFrom, gaps, welcome} from '../ui/gaps.js';
import {callout, card, empty, heading, link, muted, outcomes, segments, stats} from '../ui/parts.js';
import {refreshing} from '../ui/refresh.js';
import {subjectLink} from '../ui/rows.js';

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;
const spans = new Map([['5m', 5 * minute], ['15m', 15 * minute], ['1h', hour], ['24h', day], ['7d', 7 * day]]);
const bucketCount = 60;
const maxRanked = 10; // The server lists no more flapping subjects than this.

export const overviewParams = {span: oneOf([...spans.keys()])};

async function hasDecisions(filters, signal) {
  const page = await get('/v1/decisions', {...filters, pageSize: 1}, signal);
  return page.decisions.length > 0;
}

// since moves at each refresh, so it is not a part of the key by which the link keeps the focus.
const listLink = (params, text) =>
  h('a', {href: href('/decisions', params), 'data-key': href('/decisions', {...params, since: ''})}, text);

const countIn = buckets => sum(buckets.flatMap(bucket => outcomes.map(outcome => bucket[outcome])));

// knownFrom is set if the history is complete for only a part of the range. No number may then stand alone.
function totals({buckets, flapping}, {since, step, knownFrom}) {
  const hasEarlier = countIn(buckets.filter(bucket => Date.parse(bucket.start) + step <= knownFrom)) > 0;
  const qualifier = n => knownFrom && h('small', {}, n > 0 && hasEarlier ? ' or more' : ` since ${time(knownFrom)}`);
  const totalOf = outcome => sum(buckets.map(bucket => bucket[outcome]));
  const linked = (total, outcome) => [listLink({outcome, since}, number(total)), qualifier(total)];
  const refused = totalOf('refused');
  const flappers = flapping.length;
  return stats([
    ['Decisions', linked(countIn(buckets))],
    ['Changed something', linked(totalOf('changed'), 'changed')],
    ['Refused', linked(refused, 'refused'), refused > 0 && 'bad'],
    ['Flapping subjects', [flappers, flappers >= maxRanked && '+', qualifier(flappers)], flappers > 0 && 'warn'],
  ]);
}

function outcomesCard(buckets, {step, knownFrom}) {
  const series = outcomes.map(name => ({name, className: name}));
  const columns = buckets.map(bucket => {
    const from = Date.parse(bucket.start);
    const to = from + step;
    const values = outcomes.map(name => Number(bucket[name]));
    return {from, to, values, href: href('/decisions', {since: bucket.start, until: isoTime(to)})};
  });
  return card('Decisions over time',
    stackedChart({label: 'Decisions by outcome', series, columns, gap: 0.25, knownFrom}));
}

function ranking(title, textIfEmpty, items, draw) {
  if (items.length === 0) return card(title, empty(textIfEmpty));
  return card(title, h('ul', {class: 'ranking'}, items.map(item => h('li', {}, draw(item)))));
}

function rankings(counts, refusals, {since, knownFrom}) {
  const none = text => (knownFrom ? `${text} since ${time(knownFrom)}. The time before that is unknown.` : `${text}.`);
  return h('div', {class: 'thirds'},
    ranking('Flapping between answers', none('No subject has kept going back to an answer'), counts.flapping, f => [
      h('div', {}, subjectLink(f.subject, f.kind), h('small', {}, `${f.kind}, between ${count(f.answers, 'answer')}`)),
      muted(`${number(f.switches)} switches`),
    ]),
    ranking('Most common warnings', none('No warnings'), counts.warnings, warning => [
      listLink({warning: warning.code, since}, h('code', {}, warning.code)),
      muted(number(warning.count)),
    ]),
    ranking('Latest refusals', none('No refusals'), refusals, d => [
      h('div', {}, link('/decision', {id: d.id}, d.subject || d.kind), h('small', {title: d.summary}, d.summary)),
      muted(time(d.time)),
    ]));
}

async function overview(span, signal) {
  // The range ends at a whole step, so that the bars do not shift at each refresh.
  const step = span / bucketCount;
  const end = Math.ceil(now() / step) * step;
  const since = isoTime(end - span);
  const [counts, refusals] = await Promise.all([
    get('/v1/decisions:count', {since, until: isoTime(end), step: `${step / 1000}s`}, signal),
    get('/v1/decisions', {since, outcome: 'refused', pageSize: 5}, signal),
  ]);
  const range = {since, step, knownFrom: completeFrom(counts.start, since)};
  const mayBeNew = countIn(counts.buckets) === 0 && !counts.start?.largeRecords;
  if (mayBeNew && !(await hasDecisions({}, signal))) return [gaps(counts), welcome()];
  return [
    gaps(counts),
    range.knownFrom && callout('plain', beginningText(counts.start, since)),
    totals(counts, range),
    outcomesCard(counts.buckets, range),
    rankings(counts, refusals.decisions, range),
  ];
}

// An hour, unless every record is so new that an hour would show almost nothing.
async function defaultSpanName(signal) {
  const hasOlder = await hasDecisions({until: isoTime(now() - spans.get('5m'))}, signal);
  return hasOlder ? '1h' : '5m';
}

export async function overviewPage({root, params, signal}) {
  const names = [...spans.keys()];
  fill(root, empty('Loading…'));
  const chosen = params.span ?? await defaultSpanName(signal);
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
