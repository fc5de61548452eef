// Reads the latest changes and refusals of the kinds that change the current state.
import {stateKinds} from '../draw/effects.js';
import {get} from './api.js';
import {now} from './clock.js';
import {isoTime} from './times.js';

export const recentHours = 24;
// In milliseconds.
const overlap = 10_000; // A record is stored a little after its time.
const fullReadInterval = 60_000; // It finds a record that was stored later still.

const refusalsRead = 10;
const refusalsChecked = 4;

const newestFirst = (a, b) => (a.id < b.id ? 1 : -1);
const changesState = ({kind, subject}) => stateKinds.has(kind) && (subject !== '' || !stateKinds.get(kind).hasRows);

// Compares two of the server's times to the nanosecond, which a Date cannot.
const sortable = time => time.replace(/(?:\.(\d+))?Z$/, (_, fraction = '') => fraction.padEnd(9, '0'));
export const isBefore = (a, b) => Boolean(a && b) && sortable(a) < sortable(b);

export const isRecent = ({time}) => now() - Date.parse(time) < recentHours * 3_600_000;

// Leaves out the request and the reply, which can be large.
const brief = ({id, time, kind, subject, summary, reply}) =>
  ({id, time, kind, subject, summary, effects: (reply && stateKinds.get(kind)?.effectsOf(reply)) ?? []});

// Returns a function that reads the latest records that match, and says whether there are more.
// Most calls ask only for what is new, so that large records are not sent again at each refresh.
function recordReader(filters, pageSize) {
  let latest = {records: [], hasMore: false};
  let [readAt, fullReadAt] = [0, 0];
  return async signal => {
    const startedAt = now();
    const isFull = startedAt - fullReadAt > fullReadInterval;
    const since = isoTime(isFull ? now() - recentHours * 3_600_000 : readAt - overlap);
    const page = await get('/v1/decisions', {...filters, since, pageSize}, signal);
    const kept = isFull ? {records: []} : latest;
    const byId = new Map([...kept.records, ...page.decisions.map(brief)].map(record => [record.id, record]));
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
export function changeReader(cluster) {
  const readers = [...stateKinds].map(([kind, {pageSize}]) =>
    recordReader({outcome: 'changed', kind, cluster}, pageSize));
  return async signal => {
    const pages = [];
    for (const read of readers) pages.push(await read(signal));
    const changes = pages.flatMap(page => page.records).filter(changesState).sort(newestFirst);
    return {changes, hasMore: pages.some(page => page.hasMore)};
  };
}

// Returns a function that reads the latest refusal of a few subjects. Each has one of its subject's rows, if any.
export function refusalReader() {
  const read = recordReader({outcome: 'refused'}, refusalsRead);
  return async signal => {
    const {records, hasMore} = await read(signal);
    const groups = [...Map.groupBy(records.filter(changesState), d => `${d.kind} ${d.subject}`).values()];
    const refusals = [];
    for (const [refusal] of groups.slice(0, refusalsChecked)) {
      const {subject, kind} = refusal;
      const page = stateKinds.get(kind).hasRows && await get('/v1/placements', {subject, kind, pageSize: 1}, signal);
      const row = page ? page.placements[0] : undefined;
      refusals.push({...refusal, row, isAnswered: isBefore(refusal.time, row?.time)});
    }
    return {refusals, hasMore: hasMore || groups.length > refusalsChecked};
  };
}

// A reply of CountDecisions that is cheap to make. It says where the history begins, and what was dropped.
export const readHistoryGaps = signal =>
  get('/v1/decisions:count', {since: isoTime(now() - 1000), until: isoTime(now()), step: '1s'}, signal);
