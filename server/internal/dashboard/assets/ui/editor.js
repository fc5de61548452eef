// Lets the user edit a request, sends it to its route, and draws the new answer.
import {drawAnswer, explanationOf, kinds, withExplanation} from '../draw/kinds.js';
import {post} from '../lib/api.js';
import {isObject} from '../lib/diff.js';
import {fill, h} from '../lib/dom.js';
import {json} from '../lib/format.js';
import {errorBox} from './error.js';
import {button, card, divider, muted, textEditor} from './parts.js';

function parseRequest(text) {
  let request;
  try {
    request = JSON.parse(text);
  } catch (cause) {
    throw new Error(`The request is not JSON: ${cause.message}`, {cause});
  }
  if (!isObject(request)) throw new Error('The request must be a JSON object.');
  return request;
}

async function sendAndDraw(kind, text, signal) {
  const request = parseRequest(text);
  // Parsing rounds large numbers, so the typed text is sent whenever that is possible.
  const body = request.explain === true ? text : JSON.stringify({...request, explain: true});
  const reply = await post(kinds.get(kind).route, body, signal);
  return withExplanation(drawAnswer(kind, request, reply, reply), explanationOf(kind, reply));
}

export function editor(kind, original, signal) {
  const attributes = {id: 'request', rows: 12, 'aria-label': 'The request, as JSON'};
  const textarea = textEditor(json({...original, explain: true}), run, attributes);
  const result = h('div', {id: 'rerun', class: 'stack', 'aria-live': 'polite'});
  let latestRun = 0;

  async function run() {
    latestRun++;
    const thisRun = latestRun;
    const content = await sendAndDraw(kind, textarea.value, signal).catch(errorBox);
    if (thisRun === latestRun) fill(result, divider('The new answer'), content);
  }

  return [
    card('Edit and run again', textarea,
      h('div', {class: 'actions'},
        button('Run', run, {id: 'run', class: 'primary'}),
        muted('Or press Ctrl+Enter. No cluster is changed, but the call is recorded under its subject.'))),
    result,
  ];
}
