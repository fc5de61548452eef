// The table of decisions.
import {h} from '../lib/dom.js';
import {time} from '../lib/format.js';
import {badge, link, muted, outcomeBadge} from './parts.js';

export const subjectLink = subject => (subject ? link('/subject', {subject}, subject) : muted('no subject'));

// The class and the title of each column.
const columns = {when: 'Time', kind: 'Kind', subject: 'Subject', answer: 'Answer', who: 'Caller', outcome: 'Outcome'};

const row = d =>
  h('tr', {},
    h('td', {class: 'when'}, h('time', {datetime: d.time, title: d.time}, time(d.time))),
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

  // A row that stays is not touched, so it keeps the keyboard focus and any selected text.
  function show(decisions) {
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
