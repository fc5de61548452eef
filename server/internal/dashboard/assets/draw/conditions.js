// Status conditions, before and after.
import {h} from '../lib/dom.js';
import {dateTime} from '../lib/format.js';
import {badge, card, muted, table} from '../ui/parts.js';

// Of a repeated type, the first is shown.
const byType = conditions => new Map(conditions.toReversed().map(condition => [condition.type, condition]));

const state = (condition, absent, tone) =>
  (condition ? [badge(condition.status, tone), ' ', condition.reason, h('small', {}, condition.message)] : muted(absent));

export function drawConditions(request, reply) {
  const given = request.conditions ?? [];
  const before = byType(given);
  const after = byType(reply.conditions);
  const types = [...new Set([...reply.conditions, ...given].map(condition => condition.type))];
  return card('Conditions', table('Conditions', ['Type', 'Before', 'After', 'Last transition'], types, type => {
    const now = after.get(type);
    return [
      type,
      state(before.get(type), 'absent'),
      state(now, 'removed', now?.status === before.get(type)?.status ? 'plain' : 'accent'),
      now?.lastTransitionTime ? dateTime(now.lastTransitionTime) : muted('–'),
    ];
  }));
}
