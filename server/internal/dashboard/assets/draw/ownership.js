// Draws the owner before and after, and the answer to each claim.
import {h} from '../lib/dom.js';
import {fullName} from '../lib/format.js';
import {badge, card, muted, table} from '../ui/parts.js';

const ownerBox = (label, owner, isNew = false) =>
  h('div', {class: isNew ? 'owner new' : 'owner'},
    h('small', {}, label),
    h('b', {}, owner ? fullName(owner) : 'Nobody'),
    owner && muted([owner.kind, owner.tier && `tier ${owner.tier}`].filter(Boolean).join(' · ')));

const claimRow = (claim, result, index) => [
  claim ? [fullName(claim), h('small', {}, claim.kind)] : `claim ${index + 1}`,
  claim?.shared ? 'shared' : claim?.tier ?? muted('default'),
  result.granted ? badge('granted', 'good') : badge('refused', 'bad'),
  h('code', {}, result.reason),
];

export function drawOwnership(request, reply) {
  const before = request.holder ?? request.resource?.ownerReferences?.find(reference => reference.controller);
  const requeued = reply.requeue.map(fullName);
  const columns = ['Claimant', 'Tier', 'Answer', 'Reason'];
  return [
    card('Owner',
      h('div', {class: 'handover'},
        ownerBox('Before', before),
        h('span', {class: 'arrow', 'aria-hidden': 'true'}, reply.changed ? '→' : '='),
        ownerBox('After', reply.owner, reply.changed)),
      requeued.length > 0 && h('p', {class: 'muted'}, `Must reconcile again: ${requeued.join(', ')}.`)),
    reply.claims.length > 0 && card('Claims',
      table('Claims', columns, reply.claims, (result, i) => claimRow(request.claims?.[i], result, i))),
  ];
}
