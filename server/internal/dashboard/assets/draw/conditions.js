// Draws status conditions, before and after.
import {h} from '../lib/dom.js';
import {dateTime} from '../lib/format.js';
import {badge, card, muted, table} from '../ui/parts.js';

// If a type is repeated, the first one counts.
const byType = conditions => new Map(conditions.toReversed().map(condition => [condition.type, condition]));

const conditionCell = (condition, tone) =>
  [badge(condition.status, tone), ' ', condition.reason, h('small', {}, condition.message)];

function row(type, before, after) {
  const tone = after?.status === before?.status ? 'plain' : 'accent';
  return [
    type,
    before ? conditionCell(before) : muted('absent'),
    after ? conditionCell(after, tone) : muted('removed'),
    after?.lastTransitionTime ? dateTime(after.lastTransitionTime) : muted('–'),
  ];
}

export function drawConditions(request, reply) {
  const given = request.conditions ?? [];
  const before = byType(given);
  const after = byType(reply.conditions);
  const types = [...new Set([...reply.conditions, ...given].map(condition => condition.type))];
  const columns = ['Type', 'Before', 'After', 'Last transition'];
  return card('Conditions', table('Conditions', columns, types, type => row(type, before.get(type), after.get(type))));
}
