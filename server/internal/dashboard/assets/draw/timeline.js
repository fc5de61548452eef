// Draws how a subject's splits change over time.
import {sum} from '../lib/format.js';
import {href} from '../lib/route.js';
import {stackedChart} from '../ui/chart.js';
import {callout, card} from '../ui/parts.js';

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

// The page's clock is right only to about a second. In milliseconds.
const clockMargin = 2000;
// The part of the chart that the last record gets if it no longer holds.
const lastRecordShare = 0.03;

// Says why the last record does not hold until the end, if the current state contradicts it. Otherwise gives false.
function whyOutdated(last, end, {rows: allRows, isCut, readAt}) {
  const rows = allRows.filter(row => row.kind === last.kind && !row.workload);
  const recorded = new Map(last.reply.targets.filter(t => t.replicas > 0).map(t => [t.name, t.replicas]));
  const recordedAt = Date.parse(last.time);
  if (rows.length === 0) {
    return !isCut && recorded.size > 0 && recordedAt < readAt - clockMargin &&
      'The current state no longer has the last answer in this chart. A later answer may have removed it, ' +
      'or it was forgotten or has expired.';
  }
  const [{time, decisionId}] = rows;
  const lacksCluster = !isCut && rows.length < recorded.size;
  const differs = lacksCluster || rows.some(row => recorded.get(row.cluster) !== row.replicas);
  // A record from after the end, as in a paused list, contradicts nothing.
  const isLater = Date.parse(time) > recordedAt && decisionId !== last.id && (!decisionId || Date.parse(time) <= end);
  return differs && isLater &&
    `The current state has a later, different answer. It ${decisionId ? 'is not in this list' : 'was not recorded'}.`;
}

// state is what whereNow has read of the subject, if anything yet.
export function drawSplitTimeline(decisions, end, state) {
  const splits = decisions.filter(d => d.reply?.targets.length > 0);
  if (splits.length === 0) return false;

  const {names, otherCount} = largestTargets(splits);
  const series = names.map((name, i) => ({name, className: `series-${i}`}));
  if (otherCount > 0) series.push({name: `${otherCount} others`, className: 'unchanged'});

  // A column ends at the next split. The last answer holds until the end, unless it is known not to.
  const times = splits.map(d => Date.parse(d.time));
  const outdated = state && whyOutdated(splits.at(-1), end, state);
  const chartEnd = Math.max(end, times.at(-1) + 1);
  const lastEnd = outdated ? times.at(-1) + (chartEnd - times[0]) * lastRecordShare : chartEnd;
  // If the last record is very new, the hatching still needs room.
  const unknownUntil = outdated ? Math.max(chartEnd, 2 * lastEnd - times.at(-1)) : undefined;
  const columns = splits.map((d, i) => {
    const replicas = new Map(d.reply.targets.map(target => [target.name, target.replicas]));
    const values = names.map(name => replicas.get(name) ?? 0);
    if (otherCount > 0) values.push(sum([...replicas.values()]) - sum(values));
    const from = times[i];
    const to = Math.max(from, times[i + 1] ?? lastEnd);
    return {from, to, values, href: href('/decision', {id: d.id})};
  });
  return card('Replicas per cluster',
    outdated && callout('warn', outdated, ' The time of the change is unknown, so the chart stops at its last record.'),
    stackedChart({label: 'Replicas per cluster', series, columns, unknownUntil}));
}
