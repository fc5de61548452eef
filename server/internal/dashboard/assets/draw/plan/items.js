// What a plan's items and targets mean, by the rules of `umpire plan`.
import {fullName, sum} from '../../lib/format.js';

// Names an item as the command line does.
export const labelOf = item => `${item.kind}/${fullName(item)}`;

// The counts are what runs after overrides. A plan from an older version has only the scheduled replicas.
function shareOf(target, isLeaving) {
  const next = target.effectiveReplicas ?? target.replicas;
  const current = target.currentEffectiveReplicas ?? target.current;
  const replicas = isLeaving ? 0 : (next ?? 0);
  const hasReplicas = next !== undefined || (current !== undefined && (isLeaving || current > 0));
  const isChangeKnown = hasReplicas && (current !== undefined || target.added);
  const changesOwner = !isLeaving && Boolean(target.currentOwner) && target.currentOwner !== target.owner;
  return {target, isLeaving, replicas, hasReplicas, changesOwner, delta: isChangeKnown ? replicas - (current ?? 0) : 0};
}

// A share is an item on one cluster or subset. Either the item will be there, or it is leaving.
export const sharesOf = item =>
  [...item.targets.map(target => shareOf(target, false)), ...item.leaving.map(target => shareOf(target, true))];

// All of an item's shares together.
export const totalOf = shares => ({
  replicas: sum(shares.map(share => share.replicas)),
  delta: sum(shares.map(share => share.delta)),
  hasReplicas: shares.some(share => share.hasReplicas),
});

// Whether the target's diff shows more than its replicas do.
export const needsDiff = ({target, delta}) => Boolean(target.diff) && (!target.diffIsReplicasOnly || delta === 0);

// Whether the item is a cluster, whose answer is its remedy actions.
export function isCluster(item, reply) {
  // A plan from an older version has no answers. In it, a cluster is an item with a cluster's name and no policy.
  if (item.answer === 'PLAN_ANSWER_UNSPECIFIED') {
    return !item.namespace && !item.policy && reply.clusters.includes(item.name);
  }
  return item.answer === 'PLAN_ANSWER_REMEDIES';
}

export const hasActions = item => item.actions.length + item.removedActions.length > 0;
export const errorsOf = item => [item.error, ...item.targets.map(target => target.error)].filter(Boolean);
export const lossesOf = reply => [reply.removal ?? [], reply.losses].flat();

// Names the first few, and counts the rest.
export function shortList(names) {
  return names.length <= 4 ? names.join(', ') : `${names.slice(0, 3).join(', ')} and ${names.length - 3} more`;
}
