// The overview: how much was decided, and what deserves a look.
import {get, sleep} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {count, number, sum, time} from '../lib/format.js';
import {href} from '../lib/route.js';
import {inUse, stackedChart} from '../ui/chart.js';
import {failure} from '../ui/failure.js';
import {card, empty, figures, heading, link, muted, segments} from '../ui/parts.js';
import {gaps, welcome} from '../ui/record.js';
import {subjectLink} from '../ui/rows.js';

const minute = 60_000;
const spans = new Map([['5m', 5 * minute], ['15m', 15 * minute], ['1h', 60 * minute], ['24h', 1440 * minute], ['7d', 10_080 * minute]]);
const buckets = 60;
const mostRanked = 10; // The server ranks no more than this.
const outcomes = ['changed', 'unchanged', 'refused'];

const ranking = (title, none, items, draw) =>
  card(title, items.length === 0 ? empty(none) : h('ul', {class: 'ranking'}, items.map(item => h('li', {}, draw(item)))));

async function overview(span, signal) {
  // Whole steps keep the bars still between refreshes.
  const step = span / buckets;
  const end = Math.ceil(Date.now() / step) * step;
  const since = new Date(end - span).toISOString();
  const [counts, refusals] = await Promise.all([
    get('/v1/decisions:count', {since, until: new Date(end).toISOString(), step: `${step / 1000}s`}, signal),
    get('/v1/decisions', {since, outcome: 'refused', pageSize: 5}, signal),
  ]);
  const [changed, unchanged, refused] = outcomes.map(name => sum(counts.buckets.map(bucket => bucket[name])));
  const total = changed + unchanged + refused;
  if (total === 0 && (await get('/v1/decisions', {pageSize: 1}, signal)).decisions.length === 0) {
    return [gaps(counts), welcome()];
  }

  const columns = counts.buckets.map(bucket => {
    const from = Date.parse(bucket.start);
    const within = {since: bucket.start, until: new Date(from + step).toISOString()};
    return {from, to: from + step, values: outcomes.map(name => Number(bucket[name])), href: href('/decisions', within)};
  });
  const flapping = counts.flapping.length;
  const tally = (n, outcome) => link('/decisions', {outcome, since}, number(n));
  return [
    gaps(counts),
    figures([
      ['Decisions', tally(total)],
      ['Changed something', tally(changed, 'changed')],
      ['Refused', tally(refused, 'refused'), refused > 0 && 'bad'],
      ['Flapping subjects', flapping < mostRanked ? flapping : `${flapping}+`, flapping > 0 && 'warn'],
    ]),
    card('Decisions over time',
      stackedChart({label: 'Decisions by outcome', series: outcomes.map(name => ({name, className: name})), columns, gap: 0.25})),
    h('div', {class: 'thirds'},
      ranking('Flapping between answers', 'No subject keeps going back to an earlier answer.', counts.flapping, f => [
        h('div', {}, subjectLink(f.subject), h('small', {}, `${f.kind}, between ${count(f.answers, 'answer')}`)),
        muted(`${number(f.switches)} switches`),
      ]),
      ranking('Commonest warnings', 'No warnings.', counts.warnings, w => [
        link('/decisions', {warning: w.code, since}, h('code', {}, w.code)),
        muted(number(w.count)),
      ]),
      ranking('Latest refusals', 'No refusals.', refusals.decisions, d => [
        h('div', {}, link('/decision', {id: d.id}, d.subject || d.kind), h('small', {title: d.summary}, d.summary)),
        muted(time(d.time)),
      ])),
  ];
}

// An hour, unless the record is so young that an hour would be one bar.
async function defaultSpan(signal) {
  const until = new Date(Date.now() - spans.get('5m')).toISOString();
  return (await get('/v1/decisions', {until, pageSize: 1}, signal)).decisions.length > 0 ? '1h' : '5m';
}

export async function overviewPage({root, params, signal}) {
  const chosen = params.span ?? await defaultSpan(signal);
  if (!spans.has(chosen)) throw new Error(`The span must be one of ${[...spans.keys()].join(', ')}.`);
  const body = h('div', {class: 'stack'}, empty('Loading…'));
  fill(root,
    heading('Overview', 'What the controllers asked, and what they were told.',
      segments('Span of time', [...spans.keys()].map(span => [span, href('/', {span}), span === chosen]))),
    body);
  const span = spans.get(chosen);
  while (!signal.aborted) {
    if (!document.hidden && !inUse(body)) {
      const content = await overview(span, signal).catch(failure);
      if (!inUse(body)) fill(body, content);
    }
    // Long spans are costly to count, and change slowly.
    await sleep(document.hidden ? 1000 : Math.min(minute, Math.max(3000, span / 300)), signal);
  }
}
