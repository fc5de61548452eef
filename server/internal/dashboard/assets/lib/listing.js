// A listing is a run of decisions with no gap in it. It is never changed. It has:
//   decisions: newest first.
//   olderQuery: the query for the next page, if there are older decisions.
//   start: where the history begins, if there are none.
import {get} from './api.js';
import {isoTime} from './times.js';

export const pageSize = 100;

// Ids sort by time.
export const newestFirst = (a, b) => (a.id < b.id ? 1 : -1);

// Joins lists of decisions, newest first and with no duplicates.
function merge(...lists) {
  const byId = new Map(lists.flat().map(d => [d.id, d]));
  return [...byId.values()].sort(newestFirst);
}

export async function loadListing(params, signal) {
  const {decisions, nextPageToken, start} = await get('/v1/decisions', {...params, pageSize}, signal);
  return {decisions, olderQuery: nextPageToken ? {...params, pageToken: nextPageToken} : undefined, start};
}

export async function withOlder(listing, signal) {
  const older = await loadListing(listing.olderQuery, signal);
  return {...older, decisions: merge(listing.decisions, older.decisions)};
}

// The decisions that belong in a listing, but are not in it. One that is older than its end belongs to a later page.
export function missingFrom({decisions, olderQuery}, candidates) {
  const ids = new Set(decisions.map(d => d.id));
  return candidates.filter(d => !ids.has(d.id) && (!olderQuery || d.id > decisions.at(-1).id));
}

// Adds decisions from a watch, which does not filter by time. It keeps one page.
export function withNewer(listing, batch, filters) {
  const {since, until} = filters;
  const isInRange = ({time}) => !(Date.parse(time) < Date.parse(since) || Date.parse(time) >= Date.parse(until));
  const added = missingFrom(listing, batch.filter(isInRange));
  if (added.length === 0) return listing;
  const all = merge(listing.decisions, added);
  if (all.length <= pageSize) return {...listing, decisions: all};
  // The page token would skip the rows that are removed here. So ask by time, with an overlap that merge removes.
  const decisions = all.slice(0, pageSize);
  return {decisions, olderQuery: {...filters, until: isoTime(Date.parse(decisions.at(-1).time) + 1)}};
}
