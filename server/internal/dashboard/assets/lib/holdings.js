// Reads what one subject has in the current state.
import {get} from './api.js';
import {readSummary} from './fleet.js';
import {count, sum} from './format.js';

function describeRows(kind, rows, isCut) {
  const distinct = field => new Set(rows.map(row => row[field])).size;
  const replicas = sum(rows.map(row => row.replicas ?? 0));
  const parts = [
    rows[0].workload && `${count(distinct('workload'), 'workload')} with `,
    replicas > 0 && `${count(replicas, 'replica')} on `,
    count(distinct('cluster'), 'cluster'),
  ];
  return `Its ${kind}: ${isCut ? 'at least ' : ''}${parts.filter(Boolean).join('')}`;
}

function describeSummary(subject, {clusters, waiting, refused}) {
  const isOwn = answer => answer.subject === subject;
  const waits = sum(waiting.filter(entry => entry.decisionSubject === subject).map(entry => entry.replicas));
  const used = clusters.filter(cluster => cluster.uses.some(isOwn));
  const actions = clusters.flatMap(cluster => cluster.actions.filter(isOwn));
  return [
    waits > 0 && `${count(waits, 'replica')} without a place`,
    used.length > 0 && `What its schedule uses of ${count(used.length, 'cluster')}`,
    ...[...Map.groupBy(actions, action => action.name)]
      .map(([name, all]) => `The remedy action ${name} on ${count(all.length, 'cluster')}`),
    ...refused.filter(isOwn).map(({kind}) => `Its refused ${kind}`),
    clusters.some(({name, lastDeparture}) => name === subject && lastDeparture) &&
      'The note of what last left the cluster of this name',
  ].filter(Boolean);
}

// Returns a line of text for each part. Each kind has its own call, so that a large schedule hides no other.
export async function readHoldings(subject, rowKinds) {
  const readKind = async kind => {
    const {placements, nextPageToken} = await get('/v1/placements', {subject, kind, pageSize: 1000});
    const rows = placements.filter(row => row.decisionSubject === subject);
    return rows.length > 0 ? [describeRows(kind, rows, nextPageToken !== '')] : [];
  };
  const [summary, ...kinds] = await Promise.all([readSummary(), ...rowKinds.map(readKind)]);
  return [...kinds.flat(), ...describeSummary(subject, summary)];
}
