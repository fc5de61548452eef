// Says whether what a page shows is current.
import {fill, h} from '../lib/dom.js';
import {callout} from './parts.js';

// How many milliseconds a page waits before it repeats a call that failed.
export const retryDelay = 2000;

// A dot and a few words. set takes the words, and the class 'live' or 'broken' if the dot has a colour.
export function stateLabel() {
  const element = h('span', {class: 'state', role: 'status'});
  function set(text, className = '') {
    if (element.textContent !== text) fill(element, text); // A screen reader announces each change.
    element.className = `state ${className}`;
  }
  return {element, set};
}

// Takes why the page is not current, and what it shows instead.
export function staleNote(cause, consequence) {
  const sentence = cause[0].toUpperCase() + cause.slice(1).replace(/\.?$/, '.');
  const note = callout('warn',
    h('b', {}, consequence ? 'Not current. ' : 'Not loaded. '),
    [sentence, consequence, 'The page keeps trying.'].filter(Boolean).join(' '));
  note.setAttribute('role', 'alert');
  return note;
}
