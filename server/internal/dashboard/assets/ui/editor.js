// Edits a request, sends it to its own route, and draws the new answer.
import {answer, explained, kinds} from '../draw/kinds.js';
import {post} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {json} from '../lib/format.js';
import {failure} from './failure.js';
import {button, card, muted} from './parts.js';

function parse(text) {
  let request;
  try {
    request = JSON.parse(text);
  } catch (cause) {
    throw new Error(`The request is not JSON: ${cause.message}`, {cause});
  }
  if (request === null || typeof request !== 'object' || Array.isArray(request)) throw new Error('The request must be a JSON object.');
  return request;
}

export function editor(kind, original, signal) {
  const text = h('textarea', {
    id: 'request',
    rows: 12,
    spellcheck: 'false',
    'aria-label': 'The request, as JSON',
    onkeydown: event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run(),
  }, json({...original, explain: true}));
  const result = h('div', {id: 'rerun', class: 'stack', 'aria-live': 'polite'});
  let latest = 0;

  async function ask() {
    const request = parse(text.value);
    // The text goes as it was typed where it can, since parsing rounds large numbers.
    const body = request.explain === true ? text.value : JSON.stringify({...request, explain: true});
    const reply = await post(kinds.get(kind).route, body, signal);
    return explained(answer(kind, request, reply, reply), reply.explanation ?? reply.items.flatMap(item => item.explanation));
  }

  async function run() {
    const turn = ++latest;
    const content = await ask().catch(failure);
    if (turn === latest) fill(result, h('h2', {class: 'divider'}, 'The new answer'), content);
  }

  return [
    card('Edit and run again', text,
      h('div', {class: 'actions'},
        button('Run', run, {id: 'run', class: 'primary'}),
        muted('Ctrl+Enter. No cluster is touched, but the call is recorded under its subject like any other.'))),
    result,
  ];
}
