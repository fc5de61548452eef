// Ownership: the handover, and the answer to each claim.
import {h} from '../lib/dom.js';
import {badge, card, muted, table} from '../ui/parts.js';

const nameOf = owner => [owner.namespace, owner.name].filter(Boolean).join('/');
const hasTier = owner => Boolean(owner.tier);

const party = (role, owner, className) =>
  h('div', {class: `party ${className}`},
    h('small', {}, role),
    h('b', {}, owner ? nameOf(owner) : 'Nobody'),
    owner && muted([owner.kind, hasTier(owner) && `tier ${owner.tier}`].filter(Boolean).join(' · ')));

export function drawOwnership(request, reply) {
  const before = request.holder ?? request.resource?.ownerReferences?.find(reference => reference.controller);
  const claims = request.claims ?? [];
  return [
    card('Owner',
      h('div', {class: 'handover'},
        party('Before', before, 'before'),
        h('span', {class: 'arrow', 'aria-hidden': 'true'}, reply.changed ? '→' : '='),
        party('After', reply.owner, reply.changed ? 'after' : 'before')),
      reply.requeue.length > 0 && h('p', {class: 'muted'}, `Must reconcile again: ${reply.requeue.map(nameOf).join(', ')}.`)),
    reply.claims.length > 0 && card('Claims', table('Claims', ['Claimant', 'Tier', 'Answer', 'Reason'], reply.claims, (result, i) => [
      claims[i] ? [nameOf(claims[i]), h('small', {}, claims[i].kind)] : `claim ${i + 1}`,
      claims[i]?.shared ? 'shared' : claims[i]?.tier ?? muted('default'),
      result.granted ? badge('granted', 'good') : badge('refused', 'bad'),
      h('code', {}, result.reason),
    ])),
  ];
}
