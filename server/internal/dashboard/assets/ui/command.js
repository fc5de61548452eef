// Shows a call as a curl command.
import {curl} from '../lib/curl.js';
import {fill, h} from '../lib/dom.js';
import {session} from '../lib/session.js';
import {button} from './parts.js';

// Returns the element that shows the command, and the function that copies it.
export function command(route, request) {
  const text = h('pre', {class: 'command', tabindex: 0}, curl(route, request, session.signedIn));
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
  const element = h('div', {class: 'stack'}, text, h('div', {class: 'actions'}, button('Copy', copy), status));
  return {element, copy};
}
