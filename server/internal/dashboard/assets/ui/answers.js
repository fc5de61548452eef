// The small parts that every view of the current state shares.
import {h} from '../lib/dom.js';
import {ago, count, dateTime, duration, number} from '../lib/format.js';
import {href} from '../lib/route.js';
import {isBefore} from '../lib/times.js';
import {badge, callout, link, muted} from './parts.js';

export const age = time => h('time', {datetime: time, title: dateTime(time)}, ago(time));

const tailLength = 25;

// Leaves out the first segments of a long name, because names differ most at their end.
// An element of the class "tail" cuts off more if it still does not fit.
export function tail(name) {
  const cut = name.length > tailLength ? name.indexOf('/', name.length - tailLength) : -1;
  const isCut = cut > 0 && cut < name.length - 1;
  return h('bdi', {title: name}, isCut ? `…${name.slice(cut)}` : name);
}

export const clusterLink = name => link('/cluster', {name}, name);

// The id changes with each answer, so a link has a key by which it keeps the keyboard focus.
// An answer is a row, an action, a use, a waiting subject or a problem.
export function answerLink(answer, text, attributes = {}) {
  const {subject, decisionSubject = subject, decisionId: id, kind, workload} = answer;
  if (!id) return h('span', {}, text, ' ', muted('(not recorded)'));
  const target = href('/decision', {id, subject: decisionSubject, workload});
  return h('a', {href: target, 'data-key': `why ${kind} ${subject}`, ...attributes}, text);
}

// historyStart says before which times records have been removed. A schedule's record is usually a large one.
export function whyLink(answer, historyStart) {
  if (!answer.decisionId) return muted('not recorded');
  const mayBeGone = isBefore(answer.time, (answer.workload && historyStart?.largeRecords) || historyStart?.time);
  return [
    answerLink(answer, 'Why', {class: 'why', 'aria-label': `Why: ${answer.subject ?? answer.label}`}),
    mayBeGone && h('small', {}, 'record may be gone'),
  ];
}

// A workload is named before its schedule, which many rows share.
export const rowName = ({subject, decisionSubject, workload}) =>
  (workload ? [workload, h('small', {}, `in ${decisionSubject}`)] : subject);

export const problemBadges = problems =>
  h('span', {class: 'badges'}, problems.map(problem =>
    answerLink(problem, badge(problem.label, problem.tone),
      {title: `Why: ${problem.subject ?? problem.label}, ${ago(problem.time)}`})));

// The refusal may be undefined.
export const refusalBadge = (refusal, text = 'refused since') =>
  refusal && answerLink(refusal, badge(text, 'bad'),
    {title: `${refusal.reason}, ${ago(refusal.time)}`, 'data-key': `refusal ${refusal.kind} ${refusal.subject}`});

export const unmarkedRefusals = ({refused, refusedSubjects}) =>
  refused.length < refusedSubjects && h('p', {class: 'bounds'},
    `Of ${count(refusedSubjects, 'refused subject')}, only the newest ${number(refused.length)} are marked.`);

// Takes replies, and shows each of their warnings once.
export function stateWarnings(...replies) {
  const byCode = new Map(replies.flatMap(reply => reply.warnings).map(warning => [warning.code, warning]));
  byCode.delete('FILTER_HAS_SPACE'); // Every page points that out itself.
  return [...byCode.values()].map(({code, message}) =>
    callout('warn', h('b', {}, 'This may be incomplete or out of date. '), message, ' ', h('code', {}, code)));
}

// Says which answers a summary has.
export const stateBounds = ({since, retention}) =>
  h('p', {class: 'bounds'},
    since && `Kept in this server’s memory since ${dateTime(since)}, with no earlier answers and no other server’s. `,
    `An answer is dropped after ${duration(retention)} unless it is given again.`);
