// Draws how full each cluster of a schedule is, before and after, for each resource.
import {h, svg} from '../lib/dom.js';
import {count} from '../lib/format.js';
import {formatQuantity, parseQuantity} from '../lib/quantity.js';
import {card, legend, muted, paged} from '../ui/parts.js';

const resourcesPerCluster = 6;
const clustersAtFirst = 20;

const amountsOf = quantities =>
  new Map(Object.entries(quantities ?? {}).map(([name, quantity]) => [name, parseQuantity(quantity)]));

// What each cluster gains of each resource. It is undefined if the request was not recorded.
function gainsByCluster(workloads) {
  if (workloads.some(workload => !workload.asked)) return undefined;
  const gains = new Map();
  for (const {asked, targets} of workloads) {
    const request = amountsOf(asked.request);
    request.set('pods', Math.max(1, request.get('pods') ?? 0));
    for (const {name, delta} of targets) {
      const gain = gains.get(name) ?? new Map();
      request.forEach((amount, resource) => gain.set(resource, (gain.get(resource) ?? 0) + delta * amount));
      gains.set(name, gain);
    }
  }
  return gains;
}

// One entry for each resource that a cluster lists, the fullest first.
function usesOf(cluster, gains) {
  const used = amountsOf(cluster.used);
  const uses = [...amountsOf(cluster.free)].map(([resource, free]) => {
    const after = used.get(resource) ?? 0;
    const before = gains && Math.max(0, after - (gains.get(cluster.name)?.get(resource) ?? 0));
    return {resource, before, after, capacity: after + free, isFull: free === 0};
  });
  return uses.sort((a, b) => share(b.after, b) - share(a.after, a));
}

const share = (amount, {capacity}) => (capacity > 0 ? amount / capacity : 0);

// Only a resource with nothing free is shown as 100%.
const percentText = use => `${use.isFull ? 100 : Math.min(99, Math.round(share(use.after, use) * 100))}%`;

function meter(use) {
  const {resource, before, after, capacity, isFull} = use;
  const width = amount => `${Math.min(1, share(amount, use)) * 100}%`;
  const amounts = `${formatQuantity(after)} of ${formatQuantity(capacity)}`;
  const earlier = before === undefined ? '' : `, ${formatQuantity(before)} before`;
  return h('div', {class: 'meter'},
    h('span', {}, resource),
    svg('svg', {height: 19, role: 'img', 'aria-label': `${resource}: ${amounts}${earlier}`},
      svg('rect', {class: 'track', y: 7, height: 11, rx: 3, width: '100%'}),
      before > 0 && svg('rect', {class: 'unchanged', y: 1, height: 4, rx: 2, width: width(before)}),
      svg('rect', {class: isFull ? 'full' : 'changed', y: 7, height: 11, rx: 3, width: width(after)})),
    h('span', {class: 'change'}, capacity > 0 && h('b', {}, percentText(use)), ' ', muted(amounts)));
}

function unbounded(cluster) {
  const used = [...amountsOf(cluster.used)].slice(0, resourcesPerCluster);
  const amounts = used.map(([resource, amount]) => `${formatQuantity(amount)} ${resource}`);
  return muted('Unbounded', used.length > 0 && `, with ${amounts.join(', ')} in use`);
}

function clusterRow(cluster, gains) {
  const uses = usesOf(cluster, gains);
  const shown = uses.slice(0, resourcesPerCluster).sort((a, b) => a.resource.localeCompare(b.resource));
  const hidden = uses.length - shown.length;
  return h('li', {},
    h('b', {}, cluster.name),
    h('div', {},
      uses.length > 0 ? shown.map(meter) : unbounded(cluster),
      hidden > 0 && h('small', {}, `Not shown: ${count(hidden, 'resource')} with as much room or more.`)));
}

// Each workload is a reply's entry, with the request's entry in "asked".
export function roomCard(clusters, workloads) {
  const gains = gainsByCluster(workloads);
  const list = h('ul', {class: 'room'});
  return card('Clusters',
    legend([gains && ['unchanged', 'before'], ['changed', 'after'], ['full', 'full']].filter(Boolean)),
    list,
    paged(list, clusters, cluster => clusterRow(cluster, gains), clustersAtFirst));
}
