// Draws the clusters of a schedule as they fill up. Each bar is made of the workloads that take the resource.
import {h} from '../lib/dom.js';
import {count, number, sum} from '../lib/format.js';
import {formatQuantity} from '../lib/quantity.js';
import {amountsOf, resourceUses} from '../lib/use.js';
import {meters} from '../ui/meter.js';
import {badge, card, legend, muted, paged} from '../ui/parts.js';
import {scheduleEffects} from './effects.js';

const resourcesPerCluster = 6;
const clustersAtFirst = 20;
const colourCount = 12;

// What one replica takes. It is undefined if the request was not recorded.
export function needsOf({asked}) {
  if (!asked) return undefined;
  const needs = amountsOf(asked.request);
  return needs.set('pods', Math.max(1, needs.get('pods') ?? 0));
}

// Maps the names of the workloads that take the most of the fleet to the classes of their colours.
export function coloursOf(workloads, clusters) {
  const totals = new Map();
  for (const [resource, amount] of clusters.flatMap(cluster => [...amountsOf(cluster.used)])) {
    totals.set(resource, (totals.get(resource) ?? 0) + amount);
  }
  const sizeOf = workload => (sum(workload.targets.map(target => target.replicas)) + workload.unplaced) *
    Math.max(...[...needsOf(workload)].map(([resource, need]) => need / (totals.get(resource) ?? Infinity)));
  const sized = workloads.filter(workload => workload.asked).map(workload => [workload.name, sizeOf(workload)]);
  const largest = sized.sort((a, b) => b[1] - a[1]).slice(0, colourCount).map(([name]) => name);
  // They are in the order of their names, so that a workload keeps its colour from one answer to the next.
  return new Map(largest.sort().map((name, i) => [name, `series-${i}`]));
}

// Maps each cluster's name to the workloads that have or lose replicas there.
const residentsOf = workloads =>
  Map.groupBy(workloads.flatMap(workload => {
    const needs = needsOf(workload);
    return workload.targets.map(({name, replicas, delta}) => ({cluster: name, workload, needs, replicas, delta}));
  }), resident => resident.cluster);

function detailsOf({resource, used}, residents, colours) {
  const amountOf = (resident, field) => resident[field] * (resident.needs.get(resource) ?? 0);
  const parts = [...colours].flatMap(([name, className]) => {
    const resident = residents.find(r => r.workload.name === name);
    const amount = resident ? amountOf(resident, 'replicas') : 0;
    if (amount === 0) return [];
    const title = `${name}: ${count(resident.replicas, 'replica')}, ${formatQuantity(amount)} ${resource}`;
    return {amount, className, title};
  });
  const rest = sum(residents.filter(r => !colours.has(r.workload.name)).map(r => amountOf(r, 'replicas')));
  if (rest > 0) parts.push({amount: rest, className: 'others', title: `Others: ${formatQuantity(rest)}`});
  return {parts, before: Math.max(0, used - sum(residents.map(resident => amountOf(resident, 'delta'))))};
}

const clusterRow = (cluster, residents, drawDetails) =>
  h('li', {},
    h('div', {},
      h('b', {}, cluster.name),
      h('small', {}, count(sum(residents.map(resident => resident.replicas)), 'replica'))),
    meters(cluster, resourcesPerCluster, drawDetails));

const leftOutRow = ({cluster, lost}) =>
  h('li', {class: 'left-out'},
    h('b', {}, cluster),
    h('div', {}, badge('not in the request', 'bad'), ' ', muted(`It loses ${count(lost, 'replica')}.`)));

// In a long list, the fullest clusters come first. Those of the chosen workload come before all others.
function sorted(clusters, chosen) {
  const own = new Set(chosen?.targets.map(target => target.name));
  const fullness = cluster => (clusters.length > clustersAtFirst ? resourceUses(cluster)[0]?.share ?? 0 : 0);
  return clusters
    .map(cluster => ({cluster, isOwn: own.has(cluster.name), share: fullness(cluster)}))
    .sort((a, b) => b.isOwn - a.isOwn || b.share - a.share)
    .map(({cluster}) => cluster);
}

// Each workload is a reply's entry, with the request's entry in "asked". nameOf draws a workload's name.
export function roomCard(clusters, workloads, {colours, chosen, nameOf}) {
  const residents = residentsOf(workloads);
  const hasRequest = workloads.every(workload => workload.asked);
  const leftOut = scheduleEffects({workloads: chosen ? [chosen] : workloads, clusters}).filter(e => e.isLeftOut);
  const row = item => {
    if (item.isLeftOut) return leftOutRow(item);
    const here = residents.get(item.name) ?? [];
    return clusterRow(item, here, use => (hasRequest ? detailsOf(use, here, colours) : undefined));
  };
  const others = workloads.length - colours.size;
  // The other clusters matter to a chosen workload only if it waits for room.
  const ownCount = chosen?.unplaced === 0 && chosen.targets.length;
  const list = h('ul', {class: 'room'});
  return leftOut.length + clusters.length > 0 && card('Clusters',
    hasRequest && legend([
      ...[...colours].map(([name, className]) => [className, nameOf(name)]),
      others > 0 && ['others', `${number(others)} ${others === 1 ? 'other' : 'others'}`],
      ['unchanged thin', 'before, if it differs'],
    ].filter(Boolean)),
    list,
    paged(list, [...leftOut, ...sorted(clusters, chosen)], row, Math.min(clustersAtFirst, ownCount || Infinity)));
}
