// Removes a subject from the current state, after a confirmation.
import {post} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {errorBox} from './error.js';
import {button} from './parts.js';

const timeoutSeconds = 30;

const labelOf = subject => `Forget ${subject}`;

// The dialog is outside the part that refreshes, and it goes when the page does.
function confirmForgetting(subject, onForgotten) {
  const failure = h('div', {class: 'stack'});
  async function forget({target}) {
    target.disabled = true;
    const limit = AbortSignal.timeout(timeoutSeconds * 1000);
    try {
      await post('/v1/placements:forget', JSON.stringify({subject}), limit);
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
    const opener = [...document.querySelectorAll('main button')].find(b => b.ariaLabel === labelOf(subject));
    (opener ?? document.getElementById('main')).focus({preventScroll: true});
  }
  const dialog = h('dialog', {'aria-labelledby': 'forget-title', onclose},
    h('div', {class: 'stack'},
      h('h2', {id: 'forget-title'}, 'Forget ', h('b', {}, subject), '?'),
      h('p', {},
        'This removes all of its rows on every cluster, its remedy actions and, for a schedule, all of its workloads.'),
      h('p', {class: 'muted'},
        'No workload is stopped, and the records stay. It comes back when it is decided again.'),
      failure,
      h('div', {class: 'actions'},
        button('Cancel', () => dialog.close(), {id: 'forget-cancel', autofocus: true}),
        button('Forget', forget, {id: 'forget-confirm', class: 'danger'}))));
  document.querySelector('.page').append(dialog);
  dialog.showModal();
}

export const forgetButton = (subject, onForgotten, className) =>
  button('Forget…', () => confirmForgetting(subject, onForgotten),
    {class: className, 'aria-label': labelOf(subject)});
