// Reads the clusters of the current state, and finds what is wrong with each.
import {get} from './api.js';
import {isRecent} from './recent.js';
import {hasNoRoom, resourceUses} from './use.js';

const maxSummaryPages = 5;
const departuresKept = 4;

// The summary of all clusters. It still has a nextPageToken if there are too many.
export async function readSummary(signal) {
  const read = pageToken => get('/v1/placements:summary', {pageSize: 1000, pageToken}, signal);
  const summary = await read();
  for (let pages = 1; summary.nextPageToken && pages < maxSummaryPages; pages++) {
    const {clusters, nextPageToken} = await read(summary.nextPageToken);
    summary.clusters.push(...clusters);
    summary.nextPageToken = nextPageToken;
  }
  return summary;
}

// Stands for a cluster that the summary does not have.
export const absentCluster = name =>
  ({name, subjects: 0, replicas: 0, schedules: 0, actions: [], uses: [], isAbsent: true});

const answerOf = ({subject, time, decisionId}) => ({subject, time, decisionId});

function roomProblems(scheduleUse) {
  const uses = resourceUses(scheduleUse);
  const over = uses.filter(use => use.free < 0).map(use => use.resource);
  const label = (over.length > 0 && `over capacity: ${over.join(', ')}`) || (hasNoRoom(uses) && 'no room');
  return label ? [{label, tone: 'bad', ...answerOf(scheduleUse)}] : [];
}

// A problem has a label and a tone, and the subject, time and decisionId of the answer that caused it.
function problemsOf(cluster, {departures = [], leftOutBy} = {}) {
  // The summary does not name the subject that left. A recent record of the same answer does.
  const lastDeparture = departures.find(d => d.decisionId === cluster.lastDeparture?.decisionId) ??
    cluster.lastDeparture;
  const isEmptied = Number(cluster.subjects) === 0 && lastDeparture && isRecent(lastDeparture);
  const isLeftOut = leftOutBy && !cluster.uses.some(use => use.subject === leftOutBy.subject);
  return [
    ...cluster.actions.map(action => ({label: action.name, tone: 'warn', isAction: true, ...answerOf(action)})),
    ...cluster.uses.flatMap(roomProblems),
    isEmptied && {label: 'emptied', tone: 'bad', ...answerOf(lastDeparture)},
    !isEmptied && isLeftOut && {label: 'left out of a schedule', tone: 'bad', ...answerOf(leftOutBy)},
  ].filter(Boolean);
}

// By cluster. They last until a reload, because newer changes soon take their place among the latest.
const losses = new Map();

function remember({id, kind, subject, time}, {cluster, lost, isVacated, isLeftOut}) {
  if (!isVacated) return;
  const departure = {decisionId: id, kind, subject, time, lost};
  const {departures = [], leftOutBy} = losses.get(cluster) ?? {};
  const all = [departure, ...departures.filter(other => other.decisionId !== id)];
  losses.set(cluster, {
    departures: all.sort((a, b) => (a.decisionId < b.decisionId ? 1 : -1)).slice(0, departuresKept),
    leftOutBy: isLeftOut && !(leftOutBy?.decisionId > id) ? departure : leftOutBy,
  });
}

// Takes a summary and the latest changes, and gives the clusters. Each has its problems, and its departures:
// the latest changes by which something left it completely, newest first.
export function trackClusters(summary, changes) {
  for (const change of changes) change.effects.forEach(effect => remember(change, effect));
  losses.forEach((loss, name) => isRecent(loss.departures[0]) || losses.delete(name));
  return summary.clusters.map(cluster => {
    const loss = losses.get(cluster.name);
    return {...cluster, problems: problemsOf(cluster, loss), departures: loss?.departures ?? []};
  });
}
