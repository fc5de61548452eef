// Draws the owner, the references that change, and the answer to each claim.
import {h} from '../lib/dom.js';
import {fullName} from '../lib/format.js';
import {withJSONNames} from '../lib/request.js';
import {exact} from '../lib/text.js';
import {badge, card, muted, table} from '../ui/parts.js';
import {fieldChanges} from './change.js';

const weakestTier = 2147483647;

const nameOf = owner => exact(fullName(owner));
const tierText = tier => (tier === weakestTier ? 'the weakest tier' : `tier ${tier}`);

const ownerBox = (label, owner, isNew = false) =>
  h('div', {class: isNew ? 'owner new' : 'owner'},
    h('small', {}, label),
    h('b', {}, owner ? nameOf(owner) : 'Nobody'),
    owner && muted([owner.kind, owner.apiVersion, tierText(owner.tier)].filter(Boolean).map(exact).join(' · ')));

// A new tier alone does not set the reply's field changed, but the caller records it.
function tierChange(holder, owner) {
  const recorded = String(holder?.tier ?? '');
  const isNew = /^\d+$/.test(recorded) && Number(recorded) !== owner.tier && owner.tier !== weakestTier;
  return isNew && fieldChanges({tier: recorded}, {tier: String(owner.tier)});
}

// The reply's field changed does not show a handover, because it is also set if only the references change.
function ownerCard(request, reply) {
  const [loser] = reply.requeue;
  if (!loser && !reply.claims.some(claim => claim.reason === 'UNOWNED')) {
    return card('Owner', ownerBox('Unchanged', reply.owner), reply.owner && tierChange(request.holder, reply.owner));
  }
  return card('Owner',
    h('div', {class: 'handover'},
      ownerBox('Before', loser),
      h('span', {class: 'arrow', 'aria-hidden': 'true'}, '→'),
      ownerBox('After', reply.owner, true)),
    loser && h('p', {class: 'muted'}, `Must reconcile again: ${reply.requeue.map(nameOf).join(', ')}.`));
}

function referenceFields(reference) {
  const {apiVersion = '', uid = '', controller = '', blockOwnerDeletion = ''} = withJSONNames(reference);
  return {apiVersion, uid, controller: String(controller), blockOwnerDeletion: String(blockOwnerDeletion)};
}

// A reply keeps the request's references in place, and adds to the end.
function referencesCard(request, reply, hasRequest) {
  const given = withJSONNames(request.resource).ownerReferences ?? [];
  const change = (reference, i) => {
    if (!hasRequest) return muted('unknown');
    if (i >= given.length) return badge('added', 'good');
    return fieldChanges(referenceFields(given[i]), referenceFields(reference)) || muted('none');
  };
  const row = (reference, i) => [
    [nameOf(reference), h('small', {}, reference.kind)],
    reference.controller ? 'controller' : 'co-owner',
    change(reference, i),
  ];
  const title = 'Owner references';
  return card(title, table(title, ['Reference', 'Role', 'Change'], reply.ownerReferences, row, 'sides'));
}

const claimRow = (claim, result, index) => [
  claim ? [nameOf(claim), h('small', {}, claim.kind)] : `claim ${index + 1}`,
  claim?.shared ? 'shared' : claim?.tier ?? muted(claim ? 'default' : 'unknown'),
  result.granted ? badge('granted', 'good') : badge('refused', 'bad'),
  h('code', {}, result.reason),
];

export function drawOwnership(request, reply, {hasRequest}) {
  const columns = ['Claimant', 'Tier', 'Answer', 'Reason'];
  return [
    ownerCard(request, reply),
    reply.ownerReferences.length > 0 && referencesCard(request, reply, hasRequest),
    reply.claims.length > 0 && card('Claims',
      table('Claims', columns, reply.claims, (result, i) => claimRow(request.claims?.[i], result, i))),
  ];
}
