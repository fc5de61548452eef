// Draws a plan's problems. Each has its cause, and buttons that go to its rows and its line.
import {h} from '../../lib/dom.js';
import {number, sum} from '../../lib/format.js';
import {button, paged} from '../../ui/parts.js';
import {labelOf} from './items.js';

const shownAtFirst = 3;

function problemItem({note, items, about}, {showRow, lineButton}) {
  const rowButton = item => button(labelOf(item), () => showRow(item), {class: 'jump to-row'});
  const rows = h('span', {class: 'row-links'});
  const element = h('li', {}, h('p', {}, about && h('b', {}, `${about}: `), note.message));
  const links = h('div', {class: 'links'}, rows, paged(rows, items, rowButton, shownAtFirst));
  if (note.source && lineButton) links.append(lineButton(note.source, element));
  element.append(links);
  return element;
}

// Every code gets a list of its own, so that many problems of one kind cannot hide another kind.
function codeGroup([code, problems], actions) {
  const list = h('ul');
  const times = sum(problems.map(({items}) => Math.max(items.length, 1)));
  return h('div', {class: 'group'},
    h('code', {}, code, times > 1 && ` × ${number(times)}`),
    list,
    paged(list, problems, problem => problemItem(problem, actions), shownAtFirst));
}

export const problemsCard = (sections, actions) =>
  sections.length > 0 && h('section', {class: 'card problems', 'aria-label': 'Problems'},
    sections.map(({title, tone, problems}) =>
      h('div', {class: tone},
        h('h2', {}, title),
        [...Map.groupBy(problems, ({note}) => note.code)].map(group => codeGroup(group, actions)))));
