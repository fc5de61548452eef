// Shows how a value or an order changes.
import {h} from '../lib/dom.js';
import {exact} from '../lib/text.js';

// Lists the fields in which two objects of texts differ, as "name: before → after". Returns false if there are none.
export function fieldChanges(before, after) {
  const shown = text => (text === '' ? h('i', {}, 'none') : exact(text));
  const names = Object.keys(after).filter(name => before[name] !== after[name]);
  return names.length > 0 && h('ul', {class: 'field-changes'}, names.map(name =>
    h('li', {}, h('span', {class: 'muted'}, `${name} `), shown(before[name]), ' → ', h('b', {}, shown(after[name])))));
}

// Says so if the names that are in both lists are in another order. Otherwise it returns false.
export function orderChange(what, before, after) {
  const keptIn = (names, others) => [...new Set(names)].filter(Set.prototype.has, new Set(others));
  const [from, to] = [keptIn(before, after), keptIn(after, before)];
  const list = names => names.map(exact).join(', ');
  return from.some((name, i) => name !== to[i]) &&
    h('p', {class: 'muted'}, `The order of ${what} changes from ${list(from)} to ${list(to)}.`);
}
