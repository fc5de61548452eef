// Works out how full a cluster is, from the fields "used" and "free" of a schedule.
import {parseQuantity} from './quantity.js';

export const amountsOf = quantities =>
  new Map(Object.entries(quantities ?? {}).map(([name, quantity]) => [name, parseQuantity(quantity)]));

// A share of nothing is infinite if something is taken, so that it sorts first.
export const shareOf = (amount, capacity) => (amount > 0 ? amount / capacity : 0);

// One entry for each resource that a cluster lists, the fullest first. An unbounded cluster has none.
export function resourceUses({used, free}) {
  const usedAmounts = amountsOf(used);
  const uses = [...amountsOf(free)].map(([resource, left]) => {
    const taken = usedAmounts.get(resource) ?? 0;
    const capacity = Math.max(0, taken + left);
    return {resource, used: taken, free: left, capacity, share: shareOf(taken, capacity)};
  });
  return uses.sort((a, b) => b.share - a.share || a.resource.localeCompare(b.resource));
}

// It is normal for a cluster to have no GPUs, but not to have none of these.
const basicResources = ['cpu', 'memory', 'pods'];

export function hasNoRoom(uses) {
  const missing = uses.filter(use => use.capacity === 0);
  return missing.some(use => basicResources.includes(use.resource) || missing.length === uses.length);
}
