// Draws a plan: a table of workloads and clusters, and then the details.
import {h} from '../lib/dom.js';
import {count, fullName, number} from '../lib/format.js';
import {
  badge, button, callout, card, delta, diffLines, disclosure, empty, muted, noteList, paged, setChange, table,
} from '../ui/parts.js';

// The table shows what runs after overrides. A plan from an older version has only the scheduled replicas.
const currentOf = target => target.currentEffectiveReplicas ?? target.current;

function targetCell(target) {
  const {owner, currentOwner} = target;
  const replicas = target.effectiveReplicas ?? target.replicas;
  const current = currentOf(target);
  const checkMark = h('span', {role: 'img', 'aria-label': 'placed'}, '✓');
  const hasBothCounts = replicas !== undefined && current !== undefined;
  return [
    h('span', {class: 'count'}, replicas === undefined ? owner || checkMark : number(replicas)),
    hasBothCounts ? delta(replicas - current) : target.added && badge('new', 'good'),
    target.error && badge('error', 'bad'),
    currentOwner && currentOwner !== owner && h('small', {}, `was ${currentOwner}`),
    target.refused.length > 0 && h('small', {}, `refused: ${target.refused.join(', ')}`),
  ];
}

const leavingCell = target => (currentOf(target) ? delta(-currentOf(target)) : badge('leaves', 'bad'));
const hasActions = item => item.actions.length + item.removedActions.length > 0;

function row(item, clusters) {
  const cells = new Map([
    ...item.leaving.map(target => [target.name, leavingCell(target)]),
    ...item.targets.map(target => [target.name, targetCell(target)]),
  ]);
  return [
    [fullName(item), h('small', {}, [item.kind, item.policy].filter(Boolean).join(' · '))],
    ...clusters.map(name => cells.get(name) ?? muted('–')),
    h('span', {class: 'badges'},
      item.error && badge(item.error.code, 'bad'),
      item.lost > 0 && badge(`${number(item.lost)} lost`, 'warn'),
      item.warnings.map(warning => badge(warning.code, 'warn')),
      hasActions(item) && setChange(item.actions, item.addedActions, item.removedActions)),
  ];
}

function isCluster(item, reply) {
  // A plan from an older version has no answers. In it, a cluster is an item with a cluster's name and no policy.
  if (item.answer === 'PLAN_ANSWER_UNSPECIFIED') {
    return !item.namespace && !item.policy && reply.clusters.includes(item.name);
  }
  return item.answer === 'PLAN_ANSWER_REMEDIES';
}

const hasNothingToShow = item =>
  !item.error && !hasActions(item) && item.targets.length + item.leaving.length + item.warnings.length === 0;

function clusterHeader(name, index, isRemoved, onToggle) {
  if (!onToggle) return h(isRemoved ? 's' : 'span', {}, name);
  return button(name, () => onToggle(name), {
    id: `cluster-${index}`,
    class: 'cluster',
    'aria-pressed': String(isRemoved),
    'aria-label': `Plan without ${name}`,
  });
}

function resultCallout(reply, removed) {
  const changes = count(reply.items.filter(item => item.changed).length, 'item');
  return callout(reply.failed ? 'bad' : 'plain',
    removed.size > 0 && `Without ${[...removed].join(', ')}: ${changes} would change. `,
    reply.failed && h('b', {}, 'The plan fails.'));
}

function matrixCard(reply, removed, onToggle) {
  const targets = reply.items.flatMap(item => [...item.targets, ...item.leaving]);
  const clusters = [...new Set([...reply.clusters, ...targets.map(target => target.name), ...removed])].sort();
  const headers = clusters.map((name, i) => clusterHeader(name, i, removed.has(name), onToggle));
  // A cluster has a column already. It needs a row only to show its remedies or its problems.
  const items = reply.items.filter(item => !(hasNothingToShow(item) && isCluster(item, reply)));
  const title = 'Workloads by cluster';
  const hint = 'Click a cluster to plan without it. Click it again to add it back.';
  return card(title,
    onToggle && clusters.length > 0 && h('p', {class: 'muted'}, hint),
    items.length === 0 && removed.size === 0
      ? empty('These manifests have nothing to plan.')
      : table(title, ['Workload', ...headers, 'Notes'], items, item => row(item, clusters), 'matrix'),
    (removed.size > 0 || reply.failed) && resultCallout(reply, removed));
}

function deletionCallout(items) {
  const names = items.filter(item => item.deletedEverywhere).map(item => `${item.kind} ${fullName(item)}`);
  return names.length > 0 && callout('bad', h('b', {}, 'Deleted from every cluster: '), names.join(', '));
}

function lossesCard(title, losses) {
  return card(title, table(title, ['Cluster', 'Workloads', 'Replicas', 'Result'], losses, loss => [
    loss.cluster,
    number(loss.workloads),
    number(loss.lost),
    [noteList(loss.casualties, 'bad') || badge('survives', 'good'), noteList(loss.warnings, 'warn')],
  ]));
}

const sweepCard = sweep =>
  card(`${sweep.item} from ${number(sweep.from)} to ${number(sweep.to)} replicas`,
    noteList(sweep.failures, 'bad') || muted('Every total can be placed.'),
    noteList(sweep.shrinks, 'warn'));

const errorsOf = item => [item.error, ...item.targets.map(target => target.error)].filter(Boolean);
const targetsWithDiff = item => item.targets.filter(target => target.diff);
const hasDetails = item =>
  [errorsOf(item), item.warnings, item.explanation, targetsWithDiff(item)].some(list => list.length > 0);

function itemDetails(item) {
  const element = disclosure(`${item.kind} ${fullName(item)}`, () => [
    noteList(errorsOf(item), 'bad'),
    noteList(item.warnings, 'warn'),
    noteList(item.explanation),
    targetsWithDiff(item).map(({name, diff}) => [h('h3', {}, name), diffLines(diff.trimEnd().split('\n'))]),
  ]);
  element.open = errorsOf(item).length > 0;
  return element;
}

// With onToggle, each cluster is a button that removes the cluster from the plan, or adds it back.
export function drawPlan(request, reply, {onToggle}) {
  const detailedItems = reply.items.filter(hasDetails);
  const details = h('div');
  return [
    deletionCallout(reply.items),
    reply.errors.length > 0 && card('Could not be read', noteList(reply.errors, 'bad')),
    matrixCard(reply, new Set(request.without), onToggle),
    reply.removal && lossesCard('Losing the removed clusters', [reply.removal]),
    reply.losses.length > 0 && lossesCard('Losing each cluster', reply.losses),
    reply.sweeps.map(sweepCard),
    detailedItems.length > 0 && card('Details of each item', details, paged(details, detailedItems, itemDetails)),
  ];
}

export const planExplanation = reply => reply.items.flatMap(item => item.explanation);
