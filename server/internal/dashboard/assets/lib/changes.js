// Reads the latest changes of the kinds that change the current state.
import {get} from './api.js';
import {now} from './clock.js';
import {newestFirst} from './listing.js';
import {isoTime, recentSince} from './times.js';

// In milliseconds.
const overlap = 10_000; // A record is stored a little after its time.
const fullReadInterval = 60_000; // It finds a record that was stored later still.

// Leaves out the request and the reply, which can be large.
const brief = ({id, time, kind, subject, summary, reply}, effectsOf) =>
  ({id, time, kind, subject, summary, effects: reply ? effectsOf(reply) : []});

// Returns a function that reads the latest records that match, and says whether there are more.
// Most calls ask only for what is new, so that large records are not sent again at each refresh.
function recordReader(filters, {pageSize, effectsOf}) {
  let latest = {records: [], hasMore: false};
  let [readAt, fullReadAt] = [0, 0];
  return async signal => {
    const startedAt = now();
    const isFull = startedAt - fullReadAt > fullReadInterval;
    const since = isFull ? recentSince() : isoTime(readAt - overlap);
    const page = await get('/v1/decisions', {...filters, since, pageSize}, signal);
    const kept = isFull ? {records: []} : latest;
    const added = page.decisions.map(decision => brief(decision, effectsOf));
    const byId = new Map([...kept.records, ...added].map(record => [record.id, record]));
    latest = {
      records: [...byId.values()].sort(newestFirst).slice(0, pageSize),
      hasMore: kept.hasMore || page.nextPageToken !== '' || byId.size > pageSize,
    };
    readAt = startedAt;
    if (isFull) fullReadAt = startedAt;
    return latest;
  };
}

// Returns a function that reads the latest changes, newest first.
// Each kind has its own call, so that a busy kind does not hide the others.
export function changeReader(stateKinds, cluster) {
  const readers = [...stateKinds].map(([kind, how]) => recordReader({outcome: 'changed', kind, cluster}, how));
  const changesState = ({kind, subject}) => subject !== '' || !stateKinds.get(kind).hasRows;
  return async signal => {
    const pages = [];
    for (const read of readers) pages.push(await read(signal));
    const changes = pages.flatMap(page => page.records).filter(changesState).sort(newestFirst);
    return {changes, hasMore: pages.some(page => page.hasMore)};
  };
}
