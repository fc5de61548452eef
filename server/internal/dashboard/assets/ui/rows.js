// The table of decisions.
import {h} from '../lib/dom.js';
import {time} from '../lib/format.js';
import {badge, link, muted, outcome} from './parts.js';

export const subjectLink = subject => (subject ? link('/subject', {subject}, subject) : muted('no subject'));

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
    h('td', {class: 'outcome'}, outcome(d.outcome)));

const columns = {when: 'Time', kind: 'Kind', subject: 'Subject', answer: 'Answer', who: 'Caller', outcome: 'Outcome'};

// show keeps the rows that stay, and with them the focus and any selected text.
export function decisionTable() {
  const body = h('tbody');
  const head = h('tr', {}, Object.entries(columns).map(([name, title]) => h('th', {class: name, scope: 'col'}, title)));
  const element = h('table', {class: 'decisions', 'aria-label': 'Decisions, newest first', hidden: true}, h('thead', {}, head), body);
  let rows = new Map();
  const show = decisions => {
    const next = new Map(decisions.map(d => [d.id, rows.get(d.id) ?? row(d)]));
    for (const [id, old] of rows) if (!next.has(id)) old.remove();
    let cursor = body.firstChild;
    for (const wanted of next.values()) {
      if (wanted === cursor) cursor = cursor.nextSibling;
      else body.insertBefore(wanted, cursor);
    }
    rows = next;
    element.hidden = decisions.length === 0;
  };
  return {element, show};
}
