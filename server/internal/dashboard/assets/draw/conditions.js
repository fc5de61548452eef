// Draws status conditions, before and after.
import {h} from '../lib/dom.js';
import {dateTime} from '../lib/format.js';
import {withJSONNames} from '../lib/request.js';
import {exact} from '../lib/text.js';
import {badge, card, empty, muted, table} from '../ui/parts.js';
import {fieldChanges, orderChange} from './change.js';

// One way to write each time, in UTC. It keeps the digits that a Date would drop.
function exactTime(time) {
  const [fraction] = time.match(/\.\d+/) ?? [''];
  const seconds = new Date(time.replace(fraction, '')).toISOString().slice(0, -'.000Z'.length);
  return `${seconds}${fraction.replace(/\.?0*$/, '')}Z`;
}

// The fields of a condition as texts, by the names that the page uses.
function fieldsOf(condition) {
  const {status = '', reason = '', message = '', observedGeneration = 0, lastTransitionTime} = withJSONNames(condition);
  const generation = Number(observedGeneration) === 0 ? '' : String(observedGeneration);
  return {status, reason, message, generation, since: lastTransitionTime ? exactTime(lastTransitionTime) : ''};
}

// A type may be repeated, so the key of a condition also counts the earlier ones of its type.
function byKey(conditions) {
  const seen = new Map();
  return new Map(conditions.map(condition => {
    const repeats = seen.get(condition.type) ?? 0;
    seen.set(condition.type, repeats + 1);
    return [`${repeats} ${condition.type}`, {type: condition.type, repeats, fields: fieldsOf(condition)}];
  }));
}

// The time is written in full if it differs from the other side's, but would look the same.
function side({status, reason, message, generation, since}, other, tone) {
  const looksTheSame = since && other?.since && since !== other.since && dateTime(since) === dateTime(other.since);
  return [
    badge(exact(status), tone), ' ', exact(reason),
    message && h('small', {}, exact(message)),
    generation && h('small', {}, `generation ${generation}`),
    since && h('small', {}, 'since ', h('time', {title: since}, looksTheSame ? since : dateTime(since))),
  ];
}

function change(before, after) {
  if (!before) return badge('added', 'good');
  if (!after) return badge('removed', 'bad');
  // A new status implies a new time, which its side shows.
  const since = before.status === after.status ? after.since : before.since;
  return fieldChanges(before, {...after, since}) || muted('none');
}

export function drawConditions(request, reply, {hasRequest}) {
  const given = request.conditions ?? [];
  const before = byKey(given);
  const after = byKey(reply.conditions);
  const keys = [...new Set([...after.keys(), ...before.keys()])];
  if (keys.length === 0) return card('Conditions', empty('The list is empty.'));

  const row = key => {
    const {type, repeats} = after.get(key) ?? before.get(key);
    const name = [exact(type), repeats > 0 && h('small', {}, 'repeated')];
    const [from, to] = [before.get(key)?.fields, after.get(key)?.fields];
    if (!hasRequest) return [name, muted('unknown'), muted('not recorded'), side(to)];
    return [
      name,
      change(from, to),
      from ? side(from, to) : muted('absent'),
      to ? side(to, from, to.status === from?.status ? 'plain' : 'accent') : muted('absent'),
    ];
  };
  const typesOf = conditions => conditions.map(condition => condition.type);
  return card('Conditions',
    table('Conditions', ['Type', 'Change', 'Before', 'After'], keys, row, 'sides'),
    orderChange('the conditions', typesOf(given), typesOf(reply.conditions)));
}
