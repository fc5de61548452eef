// The small parts that pages are made of. A tone is a colour: good, bad, warn, accent or plain.
import {fill, h} from '../lib/dom.js';
import {number, signed} from '../lib/format.js';
import {href} from '../lib/route.js';
import {exact} from '../lib/text.js';

export const link = (path, params, ...text) => h('a', {href: href(path, params)}, text);
export const button = (text, onclick, attributes = {}) => h('button', {type: 'button', onclick, ...attributes}, text);
export const badge = (text, tone = 'plain') => h('span', {class: `badge ${tone}`}, text);
export const muted = (...text) => h('span', {class: 'muted'}, text);
export const empty = (...text) => h('p', {class: 'empty'}, text);
export const callout = (tone, ...text) => h('div', {class: `callout ${tone}`}, text);
export const card = (title, ...content) => h('section', {class: 'card'}, h('h2', {}, title), content);
export const divider = title => h('h2', {class: 'divider'}, title);
export const delta = n => n !== 0 && badge(signed(n), n > 0 ? 'good' : 'bad');

export const outcomes = ['changed', 'unchanged', 'refused'];
const outcomeTones = {changed: 'accent', refused: 'bad'};
export const outcomeBadge = outcome => badge(outcome, outcomeTones[outcome]);

// Lets a long name wrap after a slash, and not in the middle of a word.
const wrapAtSlashes = name => name.split(/(?<=\/)/).flatMap(part => [part, h('wbr')]);

export const heading = (title, subtitle, ...actions) =>
  h('div', {class: 'heading'},
    h('div', {}, h('h1', {}, wrapAtSlashes(title)), subtitle && h('p', {class: 'subtitle'}, subtitle)),
    h('div', {class: 'actions'}, actions));

// A row of links, of which one is current. Takes [text, href, isCurrent] for each.
export const segments = (label, choices) =>
  h('nav', {class: 'segments', 'aria-label': label}, choices.map(([text, target, isCurrent], i) =>
    h('a', {id: `segment-${i}`, href: target, 'aria-current': isCurrent && 'true'}, text)));

// A row of large numbers. Takes [label, value, tone] for each.
export const stats = entries =>
  h('dl', {class: 'stats'}, entries.map(([label, value, tone]) =>
    h('div', {class: tone}, h('dt', {}, label), h('dd', {}, typeof value === 'number' ? number(value) : value))));

// Takes [class, label] for each entry.
export const legend = entries =>
  h('ul', {class: 'legend'}, entries.map(([className, label]) =>
    h('li', {}, h('i', {class: `key ${className}`}), label)));

// A textarea that calls onSubmit on Ctrl+Enter or ⌘Enter.
export function textEditor(text, onSubmit, attributes) {
  const onkeydown = event => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) onSubmit();
  };
  return h('textarea', {spellcheck: 'false', onkeydown, ...attributes}, text);
}

// A closed section. It draws its content when it is first opened.
export function disclosure(summary, draw) {
  const details = h('details', {}, h('summary', {}, summary));
  details.addEventListener('toggle', () => details.append(h('div', {}, draw())), {once: true});
  return details;
}

const itemsPerPage = 200;

// Draws the first items of a long list into a container, and returns the button that draws more.
export function paged(container, items, draw, firstPageSize = itemsPerPage) {
  let shown = 0;
  const showMore = () => {
    const size = shown === 0 ? firstPageSize : itemsPerPage;
    container.append(...items.slice(shown, shown + size).map((item, i) => draw(item, shown + i)));
    shown += size;
    moreButton.dataset.shown = shown; // for redraw
    moreButton.hidden = shown >= items.length;
    fill(moreButton, !moreButton.hidden && `Show more (${number(items.length - shown)} left)`);
  };
  const moreButton = button('', showMore, {class: 'more', 'data-key': 'more'});
  showMore();
  return moreButton;
}

const tableRow = ([header, ...cells]) =>
  h('tr', {}, h('th', {scope: 'row'}, header), cells.map(cell => h('td', {}, cell)));

// cellsOf returns the cells of an item. The first cell is the header of its row.
export function table(label, columns, items, cellsOf, className, firstPageSize) {
  const head = h('thead', {}, h('tr', {}, columns.map(column => h('th', {scope: 'col'}, column))));
  const body = h('tbody');
  return [
    h('div', {class: 'scroll', role: 'region', 'aria-label': label, tabindex: 0},
      h('table', {class: className}, head, body)),
    paged(body, items, (item, i) => tableRow(cellsOf(item, i)), firstPageSize),
  ];
}

const noteItem = ({code, target, message}) =>
  h('li', {}, h('div', {}, h('code', {}, code), target && h('b', {}, target)), h('p', {}, message));

// Returns false if there are no notes.
export function noteList(notes, tone = 'plain') {
  if (notes.length === 0) return false;
  const list = h('ol', {class: `notes ${tone}`});
  return [list, paged(list, notes, noteItem)];
}

export const warningsCard = (warnings = []) => warnings.length > 0 && card('Warnings', noteList(warnings, 'warn'));

const diffClasses = {'+': 'added', '-': 'removed', '@': 'muted'};
export const diffLines = lines =>
  h('pre', {class: 'diff'}, lines.map(line => h('span', {class: diffClasses[line[0]]}, line)));

// Shows the members of a set, and marks those that were added and removed.
export function setChange(members, added, removed) {
  const addedSet = new Set(added);
  return h('span', {class: 'badges'},
    members.map(name => (addedSet.has(name) ? badge(`+ ${exact(name)}`, 'good') : badge(exact(name)))),
    removed.map(name => badge(`− ${exact(name)}`, 'bad')),
    members.length + removed.length === 0 && muted('none'));
}
