// Draws a schedule: what waits, what gave up its room, how full each cluster is, and where each workload runs.
import {h} from '../lib/dom.js';
import {number, sum} from '../lib/format.js';
import {badge, card, delta, muted, stats, table} from '../ui/parts.js';
import {roomCard} from './room.js';

const workloadsAtFirst = 20;
const badgesPerCell = 8;

const replicasOf = workload => sum(workload.targets.map(target => target.replicas));
const hasChanged = workload => workload.targets.some(target => target.delta !== 0);

const firstFew = (items, draw) =>
  h('span', {class: 'badges'},
    items.slice(0, badgesPerCell).map(draw),
    items.length > badgesPerCell && muted(`and ${number(items.length - badgesPerCell)} more`));

function nameCell({name, asked}) {
  const facts = [asked?.priority && `priority ${asked.priority}`, asked?.immovable && 'immovable'];
  return [name, h('small', {}, facts.filter(Boolean).join(' · '))];
}

// The largest changes come first, so that they are not the ones left out.
const targetsCell = targets =>
  firstFew(targets.toSorted((a, b) => Math.abs(b.delta) - Math.abs(a.delta)), target =>
    h('span', {class: 'share'}, `${target.name} `, h('b', {}, number(target.replicas)), delta(target.delta)));

// Returns false if there are no workloads.
function workloadCard(title, columns, workloads, cellsOf) {
  const rowOf = workload => [nameCell(workload), ...cellsOf(workload)];
  return workloads.length > 0 &&
    card(title, table(title, ['Workload', ...columns], workloads, rowOf, 'workloads', workloadsAtFirst));
}

function waitingCard(workloads) {
  const waiting = workloads.filter(workload => workload.unplaced > 0 || workload.waitsFor.length > 0);
  waiting.sort((a, b) => (b.asked?.priority ?? 0) - (a.asked?.priority ?? 0) || b.unplaced - a.unplaced);
  return workloadCard('Waiting', ['Unplaced', 'Waits for'], waiting, ({unplaced, waitsFor}) => [
    unplaced > 0 ? number(unplaced) : muted('only a floor or surplus'),
    waitsFor.length > 0 ? firstFew(waitsFor, name => badge(name, 'bad')) : muted('its own bounds or affinity'),
  ]);
}

function displacedCard(workloads) {
  const displaced = workloads.filter(workload => workload.movedAside + workload.preempted > 0);
  displaced.sort((a, b) => b.preempted - a.preempted || b.movedAside - a.movedAside);
  return workloadCard('Moved aside or preempted', ['Replicas', 'Clusters'], displaced, workload => [
    h('span', {class: 'badges'},
      workload.preempted > 0 && badge(`${number(workload.preempted)} preempted`, 'bad'),
      workload.movedAside > 0 && badge(`${number(workload.movedAside)} moved aside`, 'warn')),
    targetsCell(workload.targets.filter(target => target.delta !== 0)),
  ]);
}

function allWorkloadsCard(workloads) {
  const changedFirst = workloads.toSorted((a, b) => hasChanged(b) - hasChanged(a));
  return workloadCard('Workloads', ['Replicas', 'Clusters'], changedFirst, workload => [
    [
      number(replicasOf(workload)),
      workload.surplus > 0 && h('small', {}, `${number(workload.surplus)} surplus`),
      workload.survivors !== undefined && h('small', {}, `${number(workload.survivors)} survive a loss`),
    ],
    workload.targets.length > 0 ? targetsCell(workload.targets) : muted('none'),
  ]);
}

export function drawSchedule(request, reply) {
  // The reply lists the workloads in the request's order.
  const workloads = reply.workloads.map((workload, i) => ({...workload, asked: request.workloads?.[i]}));
  const total = (label, field, tone) => {
    const value = sum(workloads.map(workload => workload[field]));
    return [label, value, value > 0 && tone];
  };
  return [
    stats([
      ['Placed', sum(workloads.map(replicasOf))],
      total('Unplaced', 'unplaced', 'bad'),
      total('Moved aside', 'movedAside', 'warn'),
      total('Preempted', 'preempted', 'bad'),
    ]),
    waitingCard(workloads),
    displacedCard(workloads),
    reply.clusters.length > 0 && roomCard(reply.clusters, workloads),
    allWorkloadsCard(workloads),
  ];
}
