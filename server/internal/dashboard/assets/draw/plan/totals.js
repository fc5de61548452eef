// The totals of a plan, in the sentences of `umpire plan`. A test compares the two.
import {count} from '../../lib/format.js';
import {isCluster, sharesOf} from './items.js';

function totalsOf(reply) {
  const totals = {items: 0, changed: 0, failing: 0, ownerChanges: 0, replicas: 0, starts: 0, stops: 0, lost: 0};
  for (const item of reply.items) {
    if (item.error) totals.failing++;
    else if (item.changed && reply.compared) totals.changed++;
    else if (isCluster(item, reply)) continue;
    totals.items++;
    totals.lost += item.lost;
    for (const {replicas, delta, changesOwner} of sharesOf(item)) {
      totals.replicas += replicas;
      totals.starts += Math.max(delta, 0);
      totals.stops += Math.max(-delta, 0);
      totals.ownerChanges += Number(changesOwner);
    }
  }
  return {...totals, unplanned: reply.warnings.filter(note => note.code === 'CHANGE_NOT_PLANNED').length};
}

// Gives "1 replica starts" or "2 replicas start", and false for 0.
const countWithVerb = (n, noun, verb) => n > 0 && `${count(n, noun)} ${verb}${n === 1 ? 's' : ''}`;

const withEffects = (start, totals) => [
  start,
  countWithVerb(totals.starts, 'replica', 'start'),
  countWithVerb(totals.stops, 'replica', 'stop'),
  countWithVerb(totals.ownerChanges, 'owner', 'change'),
  totals.failing > 0 && `${count(totals.failing, 'item')} cannot be placed`,
].filter(Boolean).join(', ');

function comparison(totals) {
  const unchanged = totals.items - totals.changed - totals.failing;
  if (totals.items === 0) return 'No changes';
  if (unchanged === totals.items) return `No changes to ${count(unchanged, 'item')}`;
  const changes = withEffects(countWithVerb(totals.changed, 'item', 'change'), totals);
  return unchanged > 0 ? `${changes}; ${count(unchanged, 'item')} unchanged` : changes;
}

function headline(reply, totals) {
  const noItemChanges = reply.compared && totals.changed + totals.failing === 0;
  if (noItemChanges && reply.otherChanges.length + totals.unplanned > 0) return 'No item changes, but the manifests do';
  if (noItemChanges && reply.errors.length > 0) return 'Nothing changes in the input that could be read';
  if (reply.items.length === 0) return 'No object here places anything';
  if (reply.compared) return comparison(totals);
  if (totals.items === 0) return `Remedies decided for ${count(reply.items.length, 'cluster')}; nothing is placed`;
  const items = count(totals.items, 'item');
  return withEffects(totals.replicas > 0 ? `${items}, ${count(totals.replicas, 'replica')}` : items, totals);
}

export function summaryOf(reply) {
  const totals = totalsOf(reply);
  return [
    `${headline(reply, totals)}.`,
    totals.unplanned > 0 && `The effect of ${count(totals.unplanned, 'other change')} is unknown.`,
    totals.lost > 0 && `An outage would lose ${count(totals.lost, 'replica')} until someone acts.`,
  ].filter(Boolean).join(' ');
}
