// One decision, drawn beside its explanation.
import {drawAnswer, withExplanation} from '../draw/kinds.js';
import {notesAbout} from '../draw/schedule.js';
import {get} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {dateTime, duration} from '../lib/format.js';
import {href} from '../lib/route.js';
import {errorBox} from '../ui/error.js';
import {button, callout, card, disclosure, divider, empty, heading, link, outcomeBadge} from '../ui/parts.js';
import {rerun, whyNotRepeatable} from '../ui/rerun.js';

function withoutType(message) {
  const fields = {...message};
  delete fields['@type'];
  return fields;
}

const facts = d =>
  h('dl', {class: 'facts'}, [
    ['Outcome', outcomeBadge(d.outcome)],
    ['Kind', d.kind],
    ['Time', h('time', {datetime: d.time, title: d.time}, dateTime(d.time))],
    ['Caller', d.caller ? link('/decisions', {caller: d.caller}, d.caller) : 'unknown'],
    ['Duration', duration(d.duration)],
    ['Version', d.version],
    ['Id', h('code', {}, d.id)],
  ].map(([label, value]) => h('div', {}, h('dt', {}, label), h('dd', {}, value))));

const notices = (d, differs) => [
  differs && callout('warn', h('b', {}, 'This version would answer differently. '),
    'The recorded answer is shown first, and then this version’s answer. The explanation is for the second one.'),
  d.masked && callout('plain', h('b', {}, 'Masked. '),
    'Whatever could be a Secret’s value was masked or left out before this was stored.'),
  d.incomplete && callout('warn', h('b', {}, 'Incomplete. '),
    'The request or the reply was too large or unreadable, so all or part of it is missing.'),
];

function answers({decision: d, differs, currentReply}, workload) {
  const workloadHref = name => href('/decision', {id: d.id, subject: d.subject, workload: name});
  const options = {explainedReply: currentReply, isMasked: d.masked, workload, workloadHref};
  const draw = reply => drawAnswer(d.kind, d.request, reply, options);
  return [
    d.error && card('Refused', errorBox(d.error)),
    d.reply && draw(d.reply),
    !d.error && !d.reply && card('Answer', empty('The reply was not recorded.')),
    differs && [
      divider('This version’s answer'),
      currentReply ? draw(currentReply) : callout('bad', 'This version refuses the request.'),
    ],
  ];
}

function jsonCard({request, reply}) {
  const section = (title, message) =>
    message && disclosure(title, () => h('pre', {tabindex: 0}, JSON.stringify(withoutType(message), null, 2)));
  return (request || reply) && card('JSON', section('Request, as recorded', request), section('Reply', reply));
}

function showDecision(root, found, workload, signal) {
  const d = found.decision;
  const obstacle = whyNotRepeatable(d);
  const {actions, panel} = obstacle ? {} : rerun(d, withoutType(d.request), signal);
  fill(root,
    heading(d.subject || 'No subject', d.summary,
      d.subject && link('/subject', {subject: d.subject}, 'Timeline'),
      actions),
    facts(d),
    notices(d, found.differs),
    obstacle && h('p', {id: 'not-repeatable', class: 'muted'}, 'This call cannot be copied or run again. ', obstacle),
    panel,
    withExplanation([answers(found, workload), jsonCard(d)], notesAbout(workload, found.explanation, d.reply)));
}

const missingRecord = ({id, subject}) =>
  h('section', {id: 'missing', class: 'card welcome'},
    h('h2', {}, id ? 'There is no record of this decision' : 'This link names no decision'),
    id && h('p', {},
      'The history has no record ', h('code', {}, id), '. Records expire, and old ones make room for new ones. ',
      'A record may also have been dropped, be in another replica’s memory, or not be written yet.'),
    id && h('p', {}, 'What was last decided outlives its record, so the fleet page may still show it.'),
    h('div', {class: 'actions'},
      history.length > 1 && button('Go back', () => history.back(), {id: 'back', class: 'primary'}),
      id && button('Try again', () => location.reload(), {id: 'retry'}),
      subject && link('/subject', {subject}, 'The subject’s timeline'),
      link('/', {}, 'The fleet'),
      link('/decisions', {}, 'All decisions')));

// Returns undefined if there is no such record.
async function findRecord(id, signal) {
  try {
    return await get(`/v1/decisions/${encodeURIComponent(id)}`, {}, signal);
  } catch (error) {
    if (error.reason === 'NO_SUCH_DECISION') return undefined;
    throw error;
  }
}

export async function decisionPage({root, params, signal}) {
  fill(root, empty('Loading…'));
  const found = params.id && await findRecord(params.id, signal);
  if (found) showDecision(root, found, params.workload, signal);
  else fill(root, heading('Decision'), missingRecord(params));
}
