// The small pieces that pages are made of. A tone is good, bad, warn, accent or plain.
import {fill, h} from '../lib/dom.js';
import {number, signed} from '../lib/format.js';
import {href} from '../lib/route.js';

export const link = (path, params, ...text) => h('a', {href: href(path, params)}, text);
export const button = (text, onclick, attributes = {}) => h('button', {type: 'button', onclick, ...attributes}, text);
export const badge = (text, tone = 'plain') => h('span', {class: `badge ${tone}`}, text);
export const muted = (...text) => h('span', {class: 'muted'}, text);
export const empty = (...text) => h('p', {class: 'empty'}, text);
export const callout = (tone, ...text) => h('div', {class: `callout ${tone}`}, text);
export const delta = n => n !== 0 && badge(signed(n), n > 0 ? 'good' : 'bad');

const outcomeTones = {changed: 'accent', refused: 'bad'};
export const outcome = name => badge(name, outcomeTones[name]);

export const heading = (title, subtitle, ...actions) =>
  h('div', {class: 'heading'},
    h('div', {}, h('h1', {}, title), subtitle && h('p', {class: 'subtitle'}, subtitle)),
    h('div', {class: 'actions'}, actions));

// Takes [label, href, whether it is the current one] for each choice.
export const segments = (label, choices) =>
  h('nav', {class: 'segments', 'aria-label': label}, choices.map(([text, target, current], i) =>
    h('a', {id: `segment-${i}`, href: target, 'aria-current': current && 'true'}, text)));

export const card = (title, ...content) => h('section', {class: 'card'}, h('h2', {}, title), content);

// Takes [label, value, tone] for each figure.
export const figures = entries =>
  h('dl', {class: 'figures'}, entries.map(([label, value, tone]) =>
    h('div', {class: tone}, h('dt', {}, label), h('dd', {}, typeof value === 'number' ? number(value) : value))));

// Takes [class, label] for each key.
export const legend = entries =>
  h('ul', {class: 'legend'}, entries.map(([name, label]) => h('li', {}, h('i', {class: `key ${name}`}), label)));

// Draws its content only when it is first opened.
export function disclosure(summary, draw) {
  const details = h('details', {}, h('summary', {}, summary));
  details.addEventListener('toggle', () => details.append(fill(h('div'), draw())), {once: true});
  return details;
}

const portion = 200;

// Draws a long list into a container a portion at a time, and gives the button that draws more.
export function portions(container, items, draw) {
  let shown = 0;
  const more = button('', () => {
    container.append(...items.slice(shown, shown + portion).map((item, i) => draw(item, shown + i)));
    shown += portion;
    more.hidden = shown >= items.length;
    more.textContent = more.hidden ? '' : `Show more (${number(items.length - shown)} left)`;
  }, {class: 'more'});
  more.click();
  return more;
}

// cells gives an item's cells; the first heads its row.
export function table(label, columns, items, cells, className) {
  const body = h('tbody');
  const more = portions(body, items, (item, i) =>
    h('tr', {}, cells(item, i).map((cell, column) => (column === 0 ? h('th', {scope: 'row'}, cell) : h('td', {}, cell)))));
  const head = h('thead', {}, h('tr', {}, columns.map(column => h('th', {scope: 'col'}, column))));
  return [h('div', {class: 'scroll', role: 'region', 'aria-label': label, tabindex: 0}, h('table', {class: className}, head, body)), more];
}

export function notes(list, tone = 'plain') {
  if (list.length === 0) return false;
  const items = h('ol', {class: `notes ${tone}`});
  return [items, portions(items, list, note =>
    h('li', {}, h('div', {}, h('code', {}, note.code), note.target && h('b', {}, note.target)), h('p', {}, note.message)))];
}

const lineTones = {'+': 'added', '-': 'removed', '@': 'muted'};
export const diffLines = lines => h('pre', {class: 'diff'}, lines.map(line => h('span', {class: lineTones[line[0]]}, line)));

// Shows a set with what joins and leaves it.
export const setChange = (members, added, removed) => {
  const joined = new Set(added);
  return h('span', {class: 'badges'},
    members.map(name => (joined.has(name) ? badge(`+ ${name}`, 'good') : badge(name))),
    removed.map(name => badge(`− ${name}`, 'bad')),
    members.length + removed.length === 0 && muted('none'));
};
