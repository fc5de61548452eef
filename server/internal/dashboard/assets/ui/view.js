// Filters and pages that change the URL without leaving the page, so that the focus and the scroll position stay.
import {h} from '../lib/dom.js';
import {href} from '../lib/route.js';
import {button} from './parts.js';

const typingDelay = 250; // milliseconds

// Returns the function that changes some of the parameters. It modifies params.
export const viewChanger = (path, params, onChange) => changes => {
  history.replaceState(history.state, '', href(path, Object.assign(params, changes)));
  onChange();
};

// Calls onChange with the trimmed text when the user stops typing.
export function searchField(id, label, {value, placeholder, onChange, signal}) {
  let timer;
  const oninput = ({target}) => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || onChange(target.value.trim()), typingDelay);
  };
  const attributes = {id, type: 'search', value, placeholder, autocomplete: 'off', spellcheck: 'false', oninput};
  return h('label', {}, label, h('input', attributes));
}

// Takes [id, text, onclick] for each button. One with no onclick is disabled, but can keep the keyboard focus.
export const pager = (text, ...buttons) =>
  h('div', {class: 'pager'}, text, buttons.some(([, , onclick]) => onclick) && buttons.map(([id, label, onclick]) =>
    button(label, onclick || undefined, {id, 'aria-disabled': !onclick && 'true'})));
