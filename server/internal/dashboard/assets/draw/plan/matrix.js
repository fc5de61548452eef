// The table of items by cluster. It draws one page of rows at a time, so a large plan stays quick.
import {fill, h} from '../../lib/dom.js';
import {count, number} from '../../lib/format.js';
import {redraw} from '../../lib/redraw.js';
import {button, card, empty} from '../../ui/parts.js';
import {pager} from '../../ui/view.js';
import {filterFields, hiddenText, manyClusters, narrow, noFilter} from './filter.js';
import {errorsOf, hasActions, isCluster, labelOf, lossesOf} from './items.js';
import {rowCells, rowDetails} from './row.js';

const [maxCells, minRows, maxRows] = [4000, 10, 100];
const title = 'Workloads by cluster';

// What the user has chosen to see. It can be passed on to the next drawing.
export const newView = () => ({filter: noFilter(), page: 0});

function contentOf(reply, sections, without) {
  const withProblem = new Set(sections.flatMap(({problems}) => problems.flatMap(({items}) => items)));
  const casualtiesOf = ({cluster, casualties}) =>
    casualties.map(note => ({...note, message: `Losing ${cluster}: ${note.message}`}));
  const casualties = Map.groupBy(lossesOf(reply).flatMap(casualtiesOf), note => note.target);
  // A cluster has a column already. It needs a row only to show its remedies or its problems.
  const needsRow = item => !isCluster(item, reply) || hasActions(item) || withProblem.has(item);
  const clusters = new Set([...reply.clusters, ...without]);
  for (const item of reply.items) [...item.targets, ...item.leaving].forEach(({name}) => clusters.add(name));
  return {
    clusters: [...clusters].sort(),
    rows: reply.items.filter(needsRow).map(item =>
      ({item, hasProblem: withProblem.has(item), casualties: casualties.get(labelOf(item)) ?? []})),
  };
}

function clusterHeader(name, isRemoved, onToggle) {
  if (!onToggle) return h(isRemoved ? 's' : 'span', {class: 'cluster'}, name);
  return button(name, () => onToggle(name), {
    class: 'cluster',
    'aria-pressed': String(isRemoved),
    'aria-label': `Plan without ${name}`,
  });
}

class Matrix {
  #head = h('thead');
  #body = h('tbody');
  #scroller = h('div', {class: 'scroll grid', role: 'region', 'aria-label': title, tabindex: 0},
    h('table', {class: 'matrix'}, this.#head, this.#body));
  #fields = h('div', {class: 'actions plan-filter'});
  #hidden = h('p', {class: 'hidden-rows', role: 'status'});
  #pager = h('div', {class: 'plan-pager'});
  #noMatch = empty('No row passes the filter.');

  constructor(all, {view, without, onToggle, explain, note}) {
    Object.assign(this, {all, view, without, onToggle, explain});
    this.#drawFields();
    this.#draw();
    const size = `${count(all.rows.length, 'row')} by ${count(all.clusters.length, 'cluster')}.`;
    this.element = card(title,
      h('p', {class: 'muted'}, size, ' Click a row to see why.', onToggle && ' Click a cluster to plan without it.'),
      this.#fields, this.#hidden, note, this.#scroller, this.#noMatch, this.#pager);
  }

  // Goes to an item's row and opens it. A filter that hides the row is cleared.
  showRow(item) {
    const indexOfRow = () => this.shown.rows.findIndex(row => row.item === item);
    if (indexOfRow() < 0) this.#clearFilter();
    this.#turnTo(Math.floor(indexOfRow() / this.pageSize));
    const element = this.#body.rows[indexOfRow() % this.pageSize];
    const opener = element.querySelector('.opener');
    opener.click();
    opener.focus({preventScroll: true});
    this.#scroller.scrollIntoView();
    this.#scroller.scrollTop = element.offsetTop - this.#head.offsetHeight;
  }

  #drawFields() {
    fill(this.#fields, filterFields(this.view.filter, this.all, () => this.#turnTo(0)));
  }

  #clearFilter() {
    this.view.filter = noFilter();
    this.#drawFields();
    this.#turnTo(0);
    this.#fields.querySelector('input').focus({preventScroll: true});
  }

  #turnTo(page) {
    this.view.page = page;
    this.#draw();
    this.#scroller.scrollTop = 0;
  }

  #draw() {
    this.shown = narrow(this.all, this.view.filter);
    const {rows, clusters} = this.shown;
    this.pageSize = Math.min(Math.max(Math.floor(maxCells / clusters.length / 10) * 10, minRows), maxRows);
    const lastPage = Math.max(Math.ceil(rows.length / this.pageSize) - 1, 0);
    this.view.page = Math.min(Math.max(this.view.page, 0), lastPage);
    const first = this.view.page * this.pageSize;
    const pageRows = rows.slice(first, first + this.pageSize);

    const headers = clusters.map(name => clusterHeader(name, this.without.includes(name), this.onToggle));
    fill(this.#head, h('tr', {}, ['Workload', 'Total', ...headers].map(text => h('th', {scope: 'col'}, text))));
    this.#head.classList.toggle('upright', clusters.length > manyClusters);
    fill(this.#body, pageRows.map(row => this.#rowElement(row)));

    const hidden = hiddenText(this.all, this.shown);
    fill(this.#hidden, hidden && [hidden, ' ', button('Show all', () => this.#clearFilter(), {class: 'jump'})]);
    this.#noMatch.hidden = rows.length > 0 || this.all.rows.length === 0;
    const range = `Rows ${number(first + 1)} to ${number(first + pageRows.length)} of ${number(rows.length)}`;
    const turn = step => () => this.#turnTo(this.view.page + step);
    this.#pager.hidden = lastPage === 0;
    // The buttons have no ids, because a page can show two plans.
    redraw(this.#pager, pager(range,
      [undefined, 'Previous', first > 0 && turn(-1)],
      [undefined, 'Next', this.view.page < lastPage && turn(1)]));
  }

  #rowElement(row) {
    const fails = errorsOf(row.item).length + row.casualties.length > 0;
    // The button in the row's heading is for the keyboard. Its clicks come here too.
    const onclick = () => this.#toggleDetails(row, element);
    const element = h('tr', {class: fails && 'failing', onclick}, rowCells(row, this.shown.clusters));
    return element;
  }

  #toggleDetails(row, element) {
    const opener = element.querySelector('.opener');
    const isOpen = opener.ariaExpanded === 'true';
    opener.ariaExpanded = !isOpen;
    if (isOpen) {
      element.nextElementSibling.remove();
      return;
    }
    const details = h('div', {}, rowDetails(row, this.explain));
    element.after(h('tr', {class: 'details'}, h('td', {colspan: element.cells.length}, details)));
    details.scrollIntoView({block: 'nearest'});
  }
}

// Gives {element, showRow}. A plan with no rows still needs the table if a cluster can be added back there.
export function matrix(reply, sections, options) {
  const all = contentOf(reply, sections, options.without);
  return all.rows.length + options.without.length > 0 ? new Matrix(all, options) : {element: false};
}
