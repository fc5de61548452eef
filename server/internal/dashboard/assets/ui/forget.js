// Removes a subject, or a part of it, from the current state, after a confirmation.
import {actionKind, rowKinds} from '../draw/effects.js';
import {post} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {readHoldings} from '../lib/holdings.js';
import {errorBox} from './error.js';
import {button, muted} from './parts.js';

const timeoutSeconds = 30;

const labelOf = ({verb, name}) => `${verb} ${name}`;

// The dialog is outside the part that refreshes, and it goes when the page does.
// describe returns what the request removes. Nothing can be confirmed until that is shown.
async function confirmForgetting(action, onForgotten) {
  const {verb, name, request, describe} = action;
  const failure = h('div', {class: 'stack'});
  async function forget({target}) {
    target.disabled = true;
    const limit = AbortSignal.timeout(timeoutSeconds * 1000);
    try {
      await post('/v1/placements:forget', JSON.stringify(request), limit);
      dialog.close();
    } catch (error) {
      const noAnswer = new Error('The server did not answer. The subject may or may not be forgotten.');
      fill(failure, errorBox(limit.aborted ? noAnswer : error));
      target.disabled = false;
    }
    onForgotten();
  }
  // A refresh may have replaced the button that had the focus.
  function onclose() {
    dialog.remove();
    if (document.activeElement !== document.body) return;
    const opener = [...document.querySelectorAll('main button')].find(b => b.ariaLabel === labelOf(action));
    (opener ?? document.getElementById('main')).focus({preventScroll: true});
  }
  const content = h('div', {class: 'stack', 'aria-live': 'polite'}, muted('Loading…'));
  const confirm = button(verb, forget, {id: 'forget-confirm', class: 'danger', disabled: true});
  const dialog = h('dialog', {'aria-labelledby': 'forget-title', onclose},
    h('div', {class: 'stack'},
      h('h2', {id: 'forget-title'}, `${verb} `, h('b', {}, name), '?'),
      content,
      h('p', {class: 'muted'},
        'No workload is stopped, and the records stay. It comes back when it is decided again.'),
      failure,
      h('div', {class: 'actions'},
        button('Cancel', () => dialog.close(), {id: 'forget-cancel', autofocus: true}), confirm)));
  document.querySelector('.page').append(dialog);
  dialog.showModal();
  try {
    fill(content, await describe());
    confirm.disabled = false;
  } catch (error) {
    fill(content, errorBox(error));
  }
}

const openButton = (action, onForgotten, className) =>
  button(`${action.verb}…`, () => confirmForgetting(action, onForgotten),
    {class: className, 'aria-label': labelOf(action)});

async function describeSubject(subject) {
  const holdings = await readHoldings(subject, rowKinds);
  return [
    h('p', {}, 'This removes all that it has in the current state, of every kind and on every cluster.'),
    holdings.length > 0 && h('ul', {class: 'entries'}, holdings.map(text => h('li', {}, text))),
  ];
}

export const forgetButton = (subject, onForgotten, className) =>
  openButton({verb: 'Forget', name: subject, request: {subject}, describe: () => describeSubject(subject)},
    onForgotten, className);

export const forgetActionsButton = (subject, cluster, onForgotten) =>
  openButton({
    verb: 'Forget', name: `the actions of ${subject}`, request: {subject, kind: actionKind, cluster},
    describe: () => h('p', {}, 'This removes only its remedy actions on ', h('b', {}, cluster), '.'),
  }, onForgotten, 'quiet');

export const dismissButton = (cluster, onForgotten) =>
  openButton({
    verb: 'Dismiss', name: cluster, request: {subject: cluster, kind: 'departure'},
    describe: () => h('p', {},
      'This removes only the note of what left this cluster. If no latest answer names it, it is no longer listed.'),
  }, onForgotten, 'quiet');
