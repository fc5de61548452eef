// One decision, drawn, with its explanation.
import {answer, explained, kinds} from '../draw/kinds.js';
import {get} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {dateTime, duration} from '../lib/format.js';
import {command} from '../ui/command.js';
import {editor} from '../ui/editor.js';
import {failure} from '../ui/failure.js';
import {button, callout, card, disclosure, empty, heading, link, outcome} from '../ui/parts.js';

function withoutType(message) {
  const fields = {...message};
  delete fields['@type'];
  return fields;
}

const facts = d =>
  h('dl', {class: 'facts'}, [
    ['Outcome', outcome(d.outcome)],
    ['Kind', d.kind],
    ['Time', h('time', {datetime: d.time, title: d.time}, dateTime(d.time))],
    ['Caller', d.caller ? link('/decisions', {caller: d.caller}, d.caller) : 'unknown'],
    ['Took', duration(d.duration)],
    ['Version', d.version],
    ['Id', h('code', {}, d.id)],
  ].map(([label, value]) => h('div', {}, h('dt', {}, label), h('dd', {}, value))));

const caveats = (d, differs) => [
  differs && callout('warn', h('b', {}, 'This version would answer differently. '),
    'The recorded answer comes first. The explanation is of this version’s answer, which follows it.'),
  d.masked && callout('plain', h('b', {}, 'Masked. '),
    'A Secret’s values were masked before this was stored. Running it again sends the masks, not the values.'),
  d.incomplete && callout('warn', h('b', {}, 'Incomplete. '),
    'The request or the reply was too large or unreadable, and is missing in whole or in part.'),
];

function recorded({decision: d, differs, currentReply}) {
  const request = d.request ?? {};
  return [
    d.error && card('Refused', failure(d.error)),
    d.reply && answer(d.kind, request, d.reply, currentReply),
    !d.error && !d.reply && card('Answer', empty('The reply was not recorded.')),
    differs && [
      h('h2', {class: 'divider'}, 'This version’s answer'),
      currentReply ? answer(d.kind, request, currentReply, currentReply) : callout('bad', 'This version refuses the request.'),
    ],
  ];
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

  const copy = () => {
    const call = command(route, request);
    fill(commandPanel, card('As a command', call.element));
    call.copy();
  };
  const edit = () => {
    if (!editorPanel.firstChild) fill(editorPanel, editor(d.kind, request, signal), h('h2', {class: 'divider'}, 'As recorded'));
    editorPanel.querySelector('textarea').focus();
  };
  const raw = (title, message) => message && disclosure(title, () => h('pre', {tabindex: 0}, JSON.stringify(withoutType(message), null, 2)));

  fill(root,
    heading(d.subject || 'No subject', d.summary,
      d.subject && link('/subject', {subject: d.subject}, 'Timeline'),
      route && request && [button('Copy as curl', copy, {id: 'curl'}), button('Edit and run again', edit, {id: 'edit', class: 'primary'})]),
    facts(d),
    caveats(d, found.differs),
    commandPanel,
    editorPanel,
    explained([recorded(found), (d.request || d.reply) && card('JSON', raw('Request', d.request), raw('Reply', d.reply))], found.explanation));
}
