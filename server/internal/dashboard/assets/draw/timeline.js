// Draws how a subject's splits change over time.
import {sum} from '../lib/format.js';
import {href} from '../lib/route.js';
import {stackedChart} from '../ui/chart.js';
import {card} from '../ui/parts.js';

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

export function drawSplitTimeline(decisions, end) {
  const splits = decisions.filter(d => d.reply?.targets.length > 0);
  if (splits.length === 0) return false;

  const {names, otherCount} = largestTargets(splits);
  const series = names.map((name, i) => ({name, className: `series-${i}`}));
  if (otherCount > 0) series.push({name: `${otherCount} others`, className: 'unchanged'});

  // A column ends at the next split. The last answer holds until the end.
  const times = splits.map(d => Date.parse(d.time));
  const columns = splits.map((d, i) => {
    const replicas = new Map(d.reply.targets.map(target => [target.name, target.replicas]));
    const values = names.map(name => replicas.get(name) ?? 0);
    if (otherCount > 0) values.push(sum([...replicas.values()]) - sum(values));
    const from = times[i];
    const to = Math.max(from, times[i + 1] ?? Math.max(end, from + 1));
    return {from, to, values, href: href('/decision', {id: d.id})};
  });
  return card('Replicas per cluster', stackedChart({label: 'Replicas per cluster', series, columns}));
}
