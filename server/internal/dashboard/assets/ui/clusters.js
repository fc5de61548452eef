// Shows a page of clusters, each with its use and what is on it.
import {get} from '../lib/api.js';
import {now} from '../lib/clock.js';
import {h} from '../lib/dom.js';
import {count, number, sum} from '../lib/format.js';
import {age, answerLink, clusterLink, problemBadges, tail} from './answers.js';
import {meters} from './meter.js';
import {link, muted} from './parts.js';

const rowsPerCard = 4;
const usesPerCard = 2;
const resourcesPerCard = 3;
const maxPageSize = 1000;
const callsAtOnce = 3;
const oldRowMilliseconds = 10 * 60_000; // A card has the age of its newest answer, so an old row shows its own.

// Reads some rows of each of the shown clusters. In a small fleet, one call has them all, so the largest can be shown.
export async function readPreviews(shown, all, signal) {
  // A subject can have rows of two kinds on one cluster.
  if (2 * sum(all.map(cluster => cluster.subjects)) <= maxPageSize) {
    const {placements} = await get('/v1/placements', {pageSize: maxPageSize}, signal);
    return Map.groupBy(placements.sort((a, b) => (b.replicas ?? 0) - (a.replicas ?? 0)), row => row.cluster);
  }
  const previews = new Map();
  const queue = shown.filter(cluster => cluster.subjects > 0).values();
  const work = async () => {
    for (const {name} of queue) {
      const page = await get('/v1/placements', {cluster: name, pageSize: rowsPerCard}, signal);
      previews.set(name, page.placements);
    }
  };
  await Promise.all(Array.from({length: callsAtOnce}, work));
  return previews;
}

// Each schedule has its own room, so the uses of two schedules are never added up.
export function clusterUse({uses, schedules}, maxUses, maxResources) {
  if (uses.length === 0) return h('p', {class: 'no-use'}, 'Use unknown: it is in no schedule.');
  const shown = uses.slice(0, maxUses).sort((a, b) => a.subject.localeCompare(b.subject));
  return [
    shown.map(use => h('div', {class: 'use'},
      meters(use, maxResources),
      h('small', {}, answerLink(use, use.subject), ' · ', age(use.time)))),
    schedules > shown.length && h('small', {}, `Not shown: ${count(schedules - shown.length, 'older schedule')}.`),
  ];
}

function preview({name, subjects}, rows) {
  const shown = rows.slice(0, rowsPerCard);
  const hidden = subjects - new Set(shown.map(row => row.subject)).size;
  return h('ul', {class: 'preview'},
    shown.map(row => h('li', {class: 'line'},
      answerLink(row, tail(row.workload || row.subject), {class: 'tail'}),
      now() - Date.parse(row.time) > oldRowMilliseconds && age(row.time),
      row.replicas ? h('b', {}, number(row.replicas)) : muted('placed'))),
    hidden > 0 && h('li', {}, link('/cluster', {name}, `and ${number(hidden)} more`)));
}

const lastToLeave = departure =>
  h('ul', {class: 'preview'},
    h('li', {class: 'muted'}, 'Nothing is placed here. Last to leave:'),
    h('li', {class: 'line'}, answerLink(departure, tail(departure.subject), {class: 'tail'}), age(departure.time)));

function contents(cluster, rows) {
  if (cluster.subjects > 0) return preview(cluster, rows);
  if (cluster.lastDeparture) return lastToLeave(cluster.lastDeparture);
  return h('p', {class: 'muted'}, 'No latest answer puts anything here.');
}

export function clusterCard(cluster, rows = []) {
  const {name, subjects, replicas, problems, time} = cluster;
  const tone = problems.find(problem => problem.tone === 'bad')?.tone ?? problems[0]?.tone ?? '';
  return h('section', {class: `card cluster-card ${tone}`, 'aria-label': name},
    h('header', {},
      h('div', {class: 'line'}, h('h3', {}, clusterLink(name)), time && age(time)),
      h('small', {}, `${count(subjects, 'subject')} · ${count(replicas, 'replica')}`)),
    problems.length > 0 && problemBadges(problems),
    clusterUse(cluster, usesPerCard, resourcesPerCard),
    contents(cluster, rows));
}
