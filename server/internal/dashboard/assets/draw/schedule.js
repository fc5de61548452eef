// Draws a schedule: what waits, how full each cluster is, what gave up its room, and where each workload runs.
import {h} from '../lib/dom.js';
import {number, sum} from '../lib/format.js';
import {formatQuantity} from '../lib/quantity.js';
import {badge, callout, card, delta, muted, stats, table} from '../ui/parts.js';
import {coloursOf, needsOf, roomCard} from './room.js';

const workloadsAtFirst = 20;
const waitingAtFirst = 8; // The clusters below them must stay in sight.
const badgesPerCell = 8;
const maxPips = 12;

const replicasOf = workload => sum(workload.targets.map(target => target.replicas));
const hasChanged = workload => workload.targets.some(target => target.delta !== 0);

const firstFew = (items, draw, limit = badgesPerCell) =>
  h('span', {class: 'badges'},
    items.slice(0, limit).map(draw),
    items.length > limit && muted(`and ${number(items.length - limit)} more`));

function nameCell({name, asked}, {colours, nameOf}) {
  const facts = [asked?.priority && `priority ${asked.priority}`, asked?.immovable && 'immovable'];
  return [
    colours.has(name) && h('i', {class: `key ${colours.get(name)}`}),
    nameOf(name),
    h('small', {}, facts.filter(Boolean).join(' · ')),
  ];
}

// The largest changes come first, so that they are not the ones left out.
const targetsCell = (targets, limit) =>
  firstFew(targets.toSorted((a, b) => Math.abs(b.delta) - Math.abs(a.delta)), target =>
    h('span', {class: 'share'}, `${target.name} `, h('b', {}, number(target.replicas)), delta(target.delta)), limit);

// Returns false if there are no workloads.
function workloadCard(title, columns, workloads, cellsOf, look, firstPageSize = workloadsAtFirst) {
  const rowOf = workload => [nameCell(workload, look), ...cellsOf(workload)];
  return workloads.length > 0 &&
    card(title, table(title, ['Workload', ...columns], workloads, rowOf, 'workloads', firstPageSize));
}

// An empty box for each replica that has no place.
const pips = (unplaced, colour = 'unchanged') =>
  h('span', {class: `pips ${colour}`, 'aria-hidden': 'true'},
    Array.from({length: Math.min(unplaced, maxPips)}, () => h('i')), unplaced > maxPips && '…');

function waitsForCell(workload) {
  if (workload.waitsFor.length === 0) return muted('its own bounds or affinity');
  const needs = needsOf(workload);
  return firstFew(workload.waitsFor, resource => h('span', {class: 'share'},
    badge(resource, 'bad'), needs?.has(resource) && muted(` ${formatQuantity(needs.get(resource))} each`)));
}

function waitingCard(workloads, look) {
  const waiting = workloads.filter(workload => workload.unplaced > 0 || workload.waitsFor.length > 0);
  waiting.sort((a, b) => (b.asked?.priority ?? 0) - (a.asked?.priority ?? 0) || b.unplaced - a.unplaced);
  return workloadCard('Waiting', ['Unplaced', 'Waits for'], waiting, workload => [
    workload.unplaced > 0
      ? [h('b', {}, number(workload.unplaced)), pips(workload.unplaced, look.colours.get(workload.name))]
      : muted('only a floor or surplus'),
    waitsForCell(workload),
  ], look, waitingAtFirst);
}

function displacedCard(workloads, look) {
  const displaced = workloads.filter(workload => workload.movedAside + workload.preempted > 0);
  displaced.sort((a, b) => b.preempted - a.preempted || b.movedAside - a.movedAside);
  return workloadCard('Moved aside or preempted', ['Replicas', 'Clusters'], displaced, workload => [
    h('span', {class: 'badges'},
      workload.preempted > 0 && badge(`${number(workload.preempted)} preempted`, 'bad'),
      workload.movedAside > 0 && badge(`${number(workload.movedAside)} moved aside`, 'warn')),
    targetsCell(workload.targets.filter(target => target.delta !== 0)),
  ], look);
}

function placesCard(workloads, look) {
  const changedFirst = workloads.toSorted((a, b) => hasChanged(b) - hasChanged(a));
  return workloadCard(look.chosen ? 'Workload' : 'Workloads', ['Replicas', 'Clusters'], changedFirst, workload => [
    [
      number(replicasOf(workload)),
      workload.surplus > 0 && h('small', {}, `${number(workload.surplus)} surplus`),
      workload.survivors !== undefined && h('small', {}, `${number(workload.survivors)} survive a loss`),
    ],
    workload.targets.length > 0 ? targetsCell(workload.targets, look.chosen && Infinity) : muted('none'),
  ], look);
}

function totals(workloads) {
  const total = (label, field, tone) => {
    const value = sum(workloads.map(workload => workload[field]));
    return [label, value, value > 0 && tone];
  };
  return stats([
    ['Placed', sum(workloads.map(replicasOf))],
    total('Unplaced', 'unplaced', 'bad'),
    total('Moved aside', 'movedAside', 'warn'),
    total('Preempted', 'preempted', 'bad'),
  ]);
}

// With workload, it draws only that one's part. workloadHref gives the URL of a part, or of the whole for no name.
export function drawSchedule(request, reply, {workload: chosenName, workloadHref}) {
  // The reply lists the workloads in the request's order.
  const workloads = reply.workloads.map((workload, i) => ({...workload, asked: request.workloads?.[i]}));
  const chosen = workloads.find(workload => workload.name === chosenName);
  const look = {
    chosen,
    colours: coloursOf(chosen ? [chosen] : workloads, reply.clusters),
    nameOf: name => (workloadHref && name !== chosenName ? h('a', {href: workloadHref(name)}, name) : name),
  };
  const room = roomCard(reply.clusters, workloads, look);
  if (chosen) {
    return [
      callout('accent', 'This is the part of ', h('b', {}, chosen.name), '. ',
        h('a', {id: 'whole', href: workloadHref()}, 'Show the whole schedule')),
      totals([chosen]), placesCard([chosen], look), waitingCard([chosen], look), room,
    ];
  }
  return [
    chosenName && callout('warn', 'This schedule has no workload named ', h('b', {}, chosenName), '.'),
    totals(workloads), waitingCard(workloads, look), room, displacedCard(workloads, look), placesCard(workloads, look),
  ];
}

// Leaves out the notes that are about the other workloads of a reply.
export function notesAbout(workload, notes, reply) {
  const names = new Set(reply?.workloads?.map(({name}) => name));
  return names.delete(workload) ? notes.filter(note => !names.has(note.target)) : notes;
}
