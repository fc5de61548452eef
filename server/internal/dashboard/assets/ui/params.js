// Says what is wrong with the parameters in the URL. Each function takes the current route, and a page's parameters.
import {h} from '../lib/dom.js';
import {exactName, requiredName} from '../lib/params.js';
import {callout, link} from './parts.js';

const quoted = value => h('code', {class: 'exact'}, JSON.stringify(value));

// The values with which the page cannot be shown.
export const paramErrors = ({path, params}, declared) =>
  Object.entries(declared).flatMap(([name, check]) => {
    const value = params[name];
    const problem = check(value);
    if (!problem) return [];
    const box = callout('bad', 'The parameter ', h('code', {}, name), ` ${problem}. `,
      value && ['It is ', quoted(value), '. ', link(path, {...params, [name]: ''}, 'Remove it')]);
    box.setAttribute('role', 'alert');
    return box;
  });

// The parameters that may not do what the user meant.
export function paramNotes({path, params, repeated}, declared) {
  const known = Object.keys(declared);
  return Object.entries(params).map(([name, value]) => {
    const note = (tone, ...text) => callout(tone, 'The parameter ', h('code', {}, name), text);
    if (!known.includes(name)) {
      return note('warn', ` is unknown, so it has no effect. This page takes ${known.join(', ') || 'none'}. `,
        link(path, {...params, [name]: ''}, 'Remove it'));
    }
    if (repeated.has(name)) return note('warn', ' is given more than once. Only ', quoted(value), ' is used.');
    const trimmed = value.trim();
    return [exactName, requiredName].includes(declared[name]) && trimmed !== value &&
      note('plain', ' is ', quoted(value), ', with a space. Only a name with that space matches. ',
        link(path, {...params, [name]: trimmed}, 'Remove the space'));
  });
}
