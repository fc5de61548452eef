// Lets the user edit a request, sends it as a dry run, and draws the new answer.
import {drawAnswer, explanationOf, kinds, withExplanation} from '../draw/kinds.js';
import {post} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {asDryRun, parseRequest} from '../lib/request.js';
import {errorBox} from './error.js';
import {button, callout, card, divider, muted, textEditor} from './parts.js';

// What is sent for the editor's text. It throws unless the text is a JSON object.
export const bodyOf = text => asDryRun(text, ['explain']);

async function sendAndDraw(kind, text, signal) {
  const body = bodyOf(text);
  const reply = await post(kinds.get(kind).route, body, signal);
  const request = parseRequest(body);
  if (!request.explain) return drawAnswer(kind, request, reply);
  return withExplanation(drawAnswer(kind, request, reply, {explainedReply: reply}), explanationOf(kind, reply));
}

// Returns the form, and the element that shows its answers. It calls onEdit with each new text.
export function editor(kind, text, {onEdit, onClose, signal}) {
  const textarea = textEditor(text, run, {id: 'request', rows: 12, 'aria-label': 'The request, as JSON', oninput});
  const status = h('div', {id: 'rerun-status', class: 'stack', role: 'status'});
  const answer = h('div', {id: 'rerun', class: 'stack', 'aria-live': 'polite'});
  const answerTitle = divider('');
  // The text that the shown answer is for, and the call that is in progress. Each may be undefined.
  let answeredText;
  let running;

  function showStatus() {
    const isOutdated = answeredText !== undefined && answeredText !== textarea.value;
    const isCurrent = !isOutdated && !running;
    answer.ariaBusy = String(running !== undefined);
    answer.classList.toggle('superseded', !isCurrent);
    fill(answerTitle, isCurrent ? 'The new answer' : 'An earlier answer');
    if (running) fill(status, callout('plain', 'Running…'));
    else if (isOutdated) fill(status, callout('warn', h('b', {}, 'The request has changed. '), 'Run it again.'));
    else fill(status);
  }

  function oninput() {
    showStatus();
    onEdit(textarea.value);
  }

  async function run() {
    if (running?.text === textarea.value) return;
    running?.controller.abort();
    const call = {text: textarea.value, controller: new AbortController()};
    running = call;
    showStatus();
    const callSignal = AbortSignal.any([signal, call.controller.signal]);
    const content = await sendAndDraw(kind, call.text, callSignal).catch(errorBox);
    if (running !== call) return;
    running = undefined;
    answeredText = call.text;
    fill(answer, answerTitle, content);
    showStatus();
  }

  const form = card('Edit and run again', textarea,
    h('div', {class: 'actions'},
      button('Run', run, {id: 'run', class: 'primary'}),
      button('Discard', onClose, {id: 'discard'}),
      muted('Ctrl+Enter runs it. It is always sent as a dry run, which is not recorded and changes no state.')));
  return {form, answers: [status, answer]};
}
