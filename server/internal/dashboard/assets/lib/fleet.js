// Reads the clusters of the current state, and finds what is wrong with each.
import {get} from './api.js';
import {now} from './clock.js';
import {isRecent} from './recent.js';
import {hasNoRoom, resourceUses} from './use.js';

const maxSummaryPages = 5;
const departuresKept = 4;
const vanishedMilliseconds = 15 * 60_000; // how long a cluster stays on the page after it has left the state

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
  // A record names the subject that left. The summary does not, but it still knows when the record is gone.
  const lastDeparture = departures[0] ?? cluster.lastDeparture;
  const isEmptied = Number(cluster.subjects) === 0 && lastDeparture && isRecent(lastDeparture);
  const isLeftOut = leftOutBy && !cluster.uses.some(use => use.subject === leftOutBy.subject);
  return [
    ...cluster.actions.map(action => ({label: action.name, tone: 'warn', isAction: true, ...answerOf(action)})),
    ...cluster.uses.flatMap(roomProblems),
    isEmptied && {label: 'emptied', tone: 'bad', ...answerOf(lastDeparture)},
    !isEmptied && isLeftOut && {label: 'left out of a schedule', tone: 'bad', ...answerOf(leftOutBy)},
  ].filter(Boolean);
}

// By cluster. They last until a reload, because newer changes soon take the place of the one that emptied a cluster.
const losses = new Map();
const seenAt = new Map();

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
// If a caller does not say what runs now, a cluster loses its rows with no departure. It is added if it was seen.
export function trackClusters(summary, changes) {
  for (const change of changes) change.effects.forEach(effect => remember(change, effect));
  for (const {name} of summary.clusters) seenAt.set(name, now());
  losses.forEach((loss, name) => isRecent(loss.departures[0]) || losses.delete(name));
  seenAt.forEach((at, name) => now() - at < vanishedMilliseconds || seenAt.delete(name));

  const clusters = new Map(summary.clusters.map(cluster => [cluster.name, cluster]));
  // A summary that is cut short cannot say that a cluster is absent.
  for (const name of summary.nextPageToken ? [] : seenAt.keys()) {
    if (!clusters.has(name)) clusters.set(name, absentCluster(name));
  }
  return [...clusters.values()].map(cluster => {
    const loss = losses.get(cluster.name);
    return {...cluster, problems: problemsOf(cluster, loss), departures: loss?.departures ?? []};
  });
}
