// A plan: workloads against clusters.
import {h} from '../lib/dom.js';
import {count, number} from '../lib/format.js';
import {badge, button, callout, card, delta, diffLines, disclosure, empty, muted, notes, portions, setChange, table} from '../ui/parts.js';

const nameOf = item => [item.namespace, item.name].filter(Boolean).join('/');

function placed(target) {
  const {replicas, current, owner, currentOwner} = target;
  return [
    h('span', {class: 'count'}, replicas === undefined ? owner || h('span', {role: 'img', 'aria-label': 'placed'}, '✓') : number(replicas)),
    replicas !== undefined && current !== undefined ? delta(replicas - current) : target.added && badge('new', 'good'),
    target.error && badge('error', 'bad'),
    currentOwner && currentOwner !== owner && h('small', {}, `was ${currentOwner}`),
    target.refused.length > 0 && h('small', {}, `refused: ${target.refused.join(', ')}`),
  ];
}

function row(item, clusters) {
  const cells = new Map([
    ...item.leaving.map(t => [t.name, t.current ? delta(-t.current) : badge('leaves', 'bad')]),
    ...item.targets.map(t => [t.name, placed(t)]),
  ]);
  return [
    [nameOf(item), h('small', {}, [item.kind, item.policy].filter(Boolean).join(' · '))],
    ...clusters.map(name => cells.get(name) ?? muted('–')),
    h('span', {class: 'badges'},
      item.error && badge(item.error.code, 'bad'),
      item.lost > 0 && badge(`${number(item.lost)} lost`, 'warn'),
      item.warnings.map(warning => badge(warning.code, 'warn')),
      item.actions.length + item.removedActions.length > 0 && setChange(item.actions, item.addedActions, item.removedActions)),
  ];
}

const errorsOf = item => [item.error, ...item.targets.map(target => target.error)].filter(Boolean);
const hasDetail = item => errorsOf(item).length + item.warnings.length + item.explanation.length > 0 || item.targets.some(t => t.diff);

// A cluster is an item for its remedies' sake. Without any, its column says all there is.
const isQuietCluster = item => item.kind === 'Cluster' && !item.error &&
  [item.targets, item.leaving, item.actions, item.removedActions, item.warnings].every(list => list.length === 0);

function detail(item) {
  const element = disclosure(`${item.kind} ${nameOf(item)}`, () => [
    notes(errorsOf(item), 'bad'),
    notes(item.warnings, 'warn'),
    notes(item.explanation),
    item.targets.filter(t => t.diff).map(t => [h('h3', {}, t.name), diffLines(t.diff.trimEnd().split('\n'))]),
  ]);
  element.open = errorsOf(item).length > 0;
  return element;
}

// With onToggle, each cluster is a button that loses it or brings it back.
export function drawPlan(request, reply, {onToggle}) {
  const lost = new Set(request.without);
  const named = reply.items.flatMap(item => [...item.targets, ...item.leaving].map(target => target.name));
  const clusters = [...new Set([...reply.clusters, ...named, ...lost])].sort();
  const header = (name, i) => (onToggle
    ? button(name, () => onToggle(name), {id: `cluster-${i}`, class: 'cluster', 'aria-pressed': String(lost.has(name)), 'aria-label': `Lose ${name}`})
    : h(lost.has(name) ? 's' : 'span', {}, name));
  const rows = reply.items.filter(item => !isQuietCluster(item));
  const detailed = reply.items.filter(hasDetail);
  const details = h('div');
  return [
    reply.errors.length > 0 && card('Could not be read', notes(reply.errors, 'bad')),
    card('Workloads against clusters',
      onToggle && clusters.length > 0 && h('p', {class: 'muted'}, 'Click a cluster to lose it, and again to bring it back.'),
      rows.length === 0 && lost.size === 0
        ? empty('These manifests leave nothing to decide.')
        : table('Workloads against clusters', ['Workload', ...clusters.map(header), 'Notes'], rows, item => row(item, clusters), 'matrix'),
      (lost.size > 0 || reply.failed) && callout(reply.failed ? 'bad' : 'plain',
        lost.size > 0 && `Without ${[...lost].join(', ')}: ${count(reply.items.filter(item => item.changed).length, 'item')} would change. `,
        reply.failed && h('b', {}, 'The plan fails.'))),
    reply.losses.length > 0 && card('Losing each cluster', table('Losing each cluster', ['Cluster', 'Workloads', 'Replicas', 'Result'], reply.losses,
      loss => [loss.cluster, number(loss.workloads), number(loss.lost),
        [notes(loss.casualties, 'bad') || badge('survives', 'good'), notes(loss.warnings, 'warn')]])),
    reply.sweeps.map(sweep => card(`${sweep.item} from ${number(sweep.from)} to ${number(sweep.to)} replicas`,
      notes(sweep.failures, 'bad') || muted('Every total can be placed.'), notes(sweep.shrinks, 'warn'))),
    detailed.length > 0 && card('Item by item', details, portions(details, detailed, detail)),
  ];
}
