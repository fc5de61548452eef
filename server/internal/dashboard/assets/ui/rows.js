// The table of decisions.
import {now} from '../lib/clock.js';
import {h} from '../lib/dom.js';
import {isToday, time} from '../lib/format.js';
import {badge, link, muted, outcomeBadge} from './parts.js';

export const subjectLink = (subject, kind) =>
  (subject ? link('/subject', {subject, kind}, subject) : muted('no subject'));

// The class and the title of each column.
const columns = {when: 'Time', kind: 'Kind', subject: 'Subject', answer: 'Answer', who: 'Caller', outcome: 'Outcome'};

// A time with a date needs a wider column.
const timeOf = value => h('time', {datetime: value, title: value, class: !isToday(value) && 'dated'}, time(value));

const row = d =>
  h('tr', {},
    h('td', {class: 'when'}, timeOf(d.time)),
    h('td', {class: 'kind'}, d.kind),
    h('td', {class: 'subject', title: d.subject}, subjectLink(d.subject)),
    h('td', {class: 'answer', title: d.summary},
      d.warnings.map(code => badge(code, 'warn')),
      d.masked && badge('masked'),
      d.incomplete && badge('incomplete'),
      link('/decision', {id: d.id}, d.summary || d.status)),
    h('td', {class: 'who', title: d.caller}, d.caller),
    h('td', {class: 'outcome'}, outcomeBadge(d.outcome)));

// Returns the table's element, and the function that shows a list of decisions in it.
export function decisionTable() {
  const headers = Object.entries(columns).map(([className, title]) => h('th', {class: className, scope: 'col'}, title));
  const body = h('tbody');
  const element = h('table', {class: 'decisions', 'aria-label': 'Decisions, newest first', hidden: true},
    h('thead', {}, h('tr', {}, headers)),
    body);
  let rowsById = new Map();
  let shownAt = now();

  // A row that stays is not touched, so it keeps the keyboard focus and any selected text.
  function show(decisions) {
    if (!isToday(shownAt)) { // After midnight, the times need their dates.
      for (const old of body.querySelectorAll('time')) old.replaceWith(timeOf(old.dateTime));
    }
    shownAt = now();
    const wanted = new Map(decisions.map(d => [d.id, rowsById.get(d.id) ?? row(d)]));
    for (const [id, oldRow] of rowsById) {
      if (!wanted.has(id)) oldRow.remove();
    }
    let next = body.firstChild;
    for (const wantedRow of wanted.values()) {
      if (wantedRow === next) next = next.nextSibling;
      else body.insertBefore(wantedRow, next);
    }
    rowsById = wanted;
    element.hidden = decisions.length === 0;
  }
  return {element, show};
}
