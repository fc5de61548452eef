// Offers a call as a curl command.
import {curl} from '../lib/curl.js';
import {fill, h} from '../lib/dom.js';
import {button} from './parts.js';
import {session} from './shell.js';

// Gives the command on show, and the function that copies it.
export function command(route, request) {
  const text = h('pre', {class: 'command', tabindex: 0}, curl(route, request, session.signedIn));
  const status = h('span', {class: 'muted', role: 'status'});
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      fill(status, 'Copied.');
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      getSelection().selectAllChildren(text);
      fill(status, 'Selected: press Ctrl+C or ⌘C to copy it.');
    }
  };
  return {copy, element: h('div', {class: 'stack'}, text, h('div', {class: 'actions'}, button('Copy', copy), status))};
}
