// One subject's timeline.
import {fill, h} from '../lib/dom.js';
import {sum} from '../lib/format.js';
import {href, pick} from '../lib/route.js';
import {inUse, stackedChart} from '../ui/chart.js';
import {feed} from '../ui/feed.js';
import {card, empty, heading, segments} from '../ui/parts.js';
import {gapsNow} from '../ui/record.js';

const colours = 8;

// Each split holds until the next one.
function replicasChart(decisions) {
  const splits = decisions.filter(d => d.kind === 'split' && d.reply?.targets.length > 0).reverse();
  if (splits.length === 0) return false;

  const totals = new Map();
  for (const {name, replicas} of splits.flatMap(d => d.reply.targets)) totals.set(name, (totals.get(name) ?? 0) + replicas);
  const bySize = [...totals.keys()].sort().sort((a, b) => totals.get(b) - totals.get(a));
  const named = bySize.slice(0, bySize.length > colours ? colours - 1 : colours).sort();
  const series = named.map((name, i) => ({name, className: `series-${i}`}));
  const others = bySize.length - named.length;
  if (others > 0) series.push({name: `${others} others`, className: 'unchanged'});

  const times = splits.map(d => Date.parse(d.time));
  const end = times.at(-1) + Math.max(1, (times.at(-1) - times[0]) / Math.min(times.length, 30));
  const columns = splits.map((d, i) => {
    const replicas = new Map(d.reply.targets.map(target => [target.name, target.replicas]));
    const values = named.map(name => replicas.get(name) ?? 0);
    if (others > 0) values.push(sum([...replicas.values()]) - sum(values));
    return {from: times[i], to: Math.max(times[i], times[i + 1] ?? end), values, href: href('/decision', {id: d.id})};
  });
  return card('Replicas per cluster', stackedChart({label: 'Replicas per cluster', series, columns}));
}

export function subjectPage({root, params, signal}) {
  const {subject, outcome} = params;
  if (!subject) throw new Error('The URL names no subject.');
  const chart = h('div', {class: 'stack'});
  fill(root,
    heading(subject, 'What was decided for this subject, over time.', segments('Decisions shown', [
      ['Everything', href('/subject', {subject}), !outcome],
      ['Only changes', href('/subject', {subject, outcome: 'changed'}), outcome === 'changed'],
    ])),
    gapsNow(signal),
    chart,
    feed(pick(params, ['subject', 'outcome']), {
      signal,
      whenEmpty: () => empty('No such decision is recorded for this subject.'),
      onChange: decisions => inUse(chart) || fill(chart, replicasChart(decisions)),
    }));
}
