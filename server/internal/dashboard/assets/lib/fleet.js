// Reads the clusters of the current state, and finds what is wrong with each.
import {get} from './api.js';
import {isBefore, isRecent} from './times.js';
import {hasNoRoom, resourceUses} from './use.js';

const maxSummaryPages = 5;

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
  ({name, subjects: 0, replicas: 0, schedules: 0, actions: [], uses: [], problems: [], isAbsent: true});

const answerOf = ({subject, time, decisionId}) => ({subject, time, decisionId});

function roomProblems(scheduleUse) {
  const uses = resourceUses(scheduleUse);
  const over = uses.filter(use => use.free < 0).map(use => use.resource);
  const label = (over.length > 0 && `over capacity: ${over.join(', ')}`) || (hasNoRoom(uses) && 'no room');
  return label ? [{label, tone: 'bad', ...answerOf(scheduleUse)}] : [];
}

// A problem has a label and a tone, and the subject, time and decisionId of the answer that caused it.
function problemsOf({subjects, actions, uses, lastDeparture, lastLeftOut}) {
  const departure = (label, answer) => ({label, tone: 'bad', isDeparture: true, ...answerOf(answer)});
  const isEmptied = Number(subjects) === 0 && lastDeparture && isRecent(lastDeparture);
  const isLeftOut = lastLeftOut && isRecent(lastLeftOut) && !uses.some(use => use.subject === lastLeftOut.subject);
  return [
    ...actions.map(action => ({label: action.name, tone: 'warn', isAction: true, ...answerOf(action)})),
    ...uses.flatMap(roomProblems),
    isEmptied && departure('emptied', lastDeparture),
    !isEmptied && isLeftOut && departure('left out of a schedule', lastLeftOut),
  ].filter(Boolean);
}

export const clustersOf = summary => summary.clusters.map(cluster => ({...cluster, problems: problemsOf(cluster)}));

// Whether the summary lacks the use of some schedule.
export const lacksUses = summary => summary.clusters.some(({uses, schedules}) => uses.length < schedules);

// Whether the server has answers or records that it has not stored yet. counts is from readHistoryGaps.
export const isBehind = (summary, counts) =>
  counts.unwritten > 0 || summary.warnings.some(warning => warning.code === 'STATE_BEHIND');

// The refusal that came after the answer of a row, if the summary lists one.
export const refusalOf = ({decisionSubject, kind, time}, summary) => summary.refused.find(refusal =>
  refusal.subject === decisionSubject && refusal.kind === kind && isBefore(time, refusal.time));
