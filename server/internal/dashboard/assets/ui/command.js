// Shows a call as a curl command.
import {curl} from '../lib/curl.js';
import {fill, h} from '../lib/dom.js';
import {session} from '../lib/session.js';
import {permissionNote} from './access.js';
import {button} from './parts.js';

// The request is an object, or its JSON on one line.
// Returns the element that shows the command, and the function that copies it.
export function command(route, request) {
  const body = typeof request === 'string' ? request : JSON.stringify(request);
  const text = h('pre', {class: 'command', tabindex: 0}, curl(route, body, session.signedIn));
  const status = h('span', {class: 'muted', role: 'status'});
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      fill(status, 'Copied.');
    } catch {
      // A page that is served over plain HTTP may not use the clipboard.
      getSelection().selectAllChildren(text);
      fill(status, 'The command is selected. Press Ctrl+C or ⌘C to copy it.');
    }
  };
  const actions = h('div', {class: 'actions'},
    button('Copy', copy),
    !session.mayDecide && permissionNote('decide', 'The token that runs it'),
    status);
  return {element: h('div', {class: 'stack'}, text, actions), copy};
}
