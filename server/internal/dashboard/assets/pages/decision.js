// One decision, drawn beside its explanation.
import {drawAnswer, kinds, withExplanation} from '../draw/kinds.js';
import {get} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {dateTime, duration} from '../lib/format.js';
import {command} from '../ui/command.js';
import {editor} from '../ui/editor.js';
import {errorBox} from '../ui/error.js';
import {button, callout, card, disclosure, divider, empty, heading, link, outcomeBadge} from '../ui/parts.js';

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
    'A Secret’s values were masked before this was stored. Running it again sends the masks, not the values.'),
  d.incomplete && callout('warn', h('b', {}, 'Incomplete. '),
    'The request or the reply was too large or unreadable, so all or part of it is missing.'),
];

function answers({decision: d, differs, currentReply}) {
  const draw = reply => drawAnswer(d.kind, d.request ?? {}, reply, currentReply);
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
  return (request || reply) && card('JSON', section('Request', request), section('Reply', reply));
}

export async function decisionPage({root, params: {id}, signal}) {
  if (!id) throw new Error('The URL names no decision.');
  fill(root, empty('Loading…'));
  const found = await get(`/v1/decisions/${encodeURIComponent(id)}`, {}, signal);
  const d = found.decision;
  const route = kinds.get(d.kind)?.route;
  const request = d.request && withoutType(d.request);
  const commandPanel = h('div', {class: 'stack'});
  const editorPanel = h('div', {class: 'stack'});

  const copyCommand = () => {
    const {element, copy} = command(route, request);
    fill(commandPanel, card('As a command', element));
    copy();
  };
  const openEditor = () => {
    if (!editorPanel.firstChild) fill(editorPanel, editor(d.kind, request, signal), divider('As recorded'));
    editorPanel.querySelector('textarea').focus();
  };

  fill(root,
    heading(d.subject || 'No subject', d.summary,
      d.subject && link('/subject', {subject: d.subject}, 'Timeline'),
      route && request && [
        button('Copy as curl', copyCommand, {id: 'curl'}),
        button('Edit and run again', openEditor, {id: 'edit', class: 'primary'}),
      ]),
    facts(d),
    notices(d, found.differs),
    commandPanel,
    editorPanel,
    withExplanation([answers(found), jsonCard(d)], found.explanation));
}
