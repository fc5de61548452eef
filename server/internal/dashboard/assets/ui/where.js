// Shows where subjects are now, across clusters.
import {get} from '../lib/api.js';
import {now} from '../lib/clock.js';
import {h} from '../lib/dom.js';
import {number} from '../lib/format.js';
import {readHistoryGaps} from '../lib/recent.js';
import {session} from '../lib/session.js';
import {permissionNote} from './access.js';
import {age, clusterLink, rowName, stateBounds, stateWarnings, whyLink} from './answers.js';
import {waitsText} from './attention.js';
import {forgetButton} from './forget.js';
import {badge, card, link, muted, table} from './parts.js';
import {refreshing} from './refresh.js';

const rowsRead = 500;
const subjectsAtFirst = 10;
const schedulesSearched = 3;
const interval = 5000; // milliseconds

const keyOf = row => JSON.stringify([row.decisionSubject, row.kind, row.workload]);

// One entry for each subject and kind. The last one of a page is cut short if there is a next page.
function entriesOf(pages, waiting) {
  const entries = new Map();
  for (const {placements, nextPageToken} of pages) {
    for (const [key, rows] of Map.groupBy(placements, keyOf)) {
      const isCut = nextPageToken !== '' && rows.at(-1) === placements.at(-1);
      if (!isCut || !entries.has(key)) entries.set(key, {answer: rows[0], rows, isCut});
    }
  }
  for (const waits of waiting) {
    entries.set(keyOf(waits), {answer: waits, rows: [], ...entries.get(keyOf(waits)), waits});
  }
  return [...entries.values()];
}

const placesCell = ({rows, waits, isCut}) =>
  h('div', {class: 'shares'},
    rows.map(row => h('span', {}, clusterLink(row.cluster), row.replicas && h('b', {}, number(row.replicas)))),
    isCut && muted('and perhaps more'),
    waits && badge(waitsText(waits), 'bad'));

// isMatch says whether a waiting subject belongs in the table. Returns false if nothing matches.
function whereTable(pages, summary, isMatch, historyStart) {
  const entries = entriesOf(pages, summary.waiting.filter(isMatch));
  const cellsOf = ({answer, ...entry}) => [
    link('/subject', {subject: answer.decisionSubject}, rowName(answer)),
    placesCell(entry),
    muted(answer.kind),
    age(answer.time),
    whyLink(answer, historyStart),
  ];
  const columns = ['Subject', 'Clusters', 'Kind', 'Decided', 'Record'];
  return entries.length > 0 && table('Where it is now', columns, entries, cellsOf, 'rows where', subjectsAtFirst);
}

const omissions = (pages, {waiting, waitingSubjects}) => [
  pages.some(page => page.nextPageToken) &&
    h('p', {class: 'bounds'}, `More rows match than the ${rowsRead} that were read. Search for a longer name.`),
  waiting.length < waitingSubjects &&
    h('p', {class: 'bounds'}, `Unplaced replicas are known only for the ${waiting.length} subjects with the most.`),
];

// Finds the subjects that start with a text. A workload's subject starts with its schedule's, so it looks there too.
export async function searchCard(text, summary, historyStart, signal) {
  const schedules = [...new Set(summary.clusters.flatMap(cluster => cluster.uses.map(use => use.subject)))].sort();
  const prefixes = [text, ...schedules.slice(0, schedulesSearched).map(schedule => `${schedule}/${text}`)];
  const pages = [];
  for (const subjectPrefix of prefixes) {
    pages.push(await get('/v1/placements', {subjectPrefix, pageSize: rowsRead}, signal));
  }
  const isMatch = ({subject}) => prefixes.some(prefix => subject.startsWith(prefix));
  return card('Where it is now',
    whereTable(pages, summary, isMatch, historyStart) ||
      h('p', {class: 'muted'}, 'No subject in the current state starts with ', h('b', {}, text), '.'),
    omissions(pages, summary),
    h('p', {class: 'bounds'}, 'Only the start of a name is matched.', schedules.length > schedulesSearched &&
      ' Not every schedule was searched. To find a workload in any of them, type SCHEDULE/WORKLOAD.'));
}

// A card for one subject that refreshes itself. onRead gets each {rows, waiting, isCut, readAt} that it shows.
export function whereNow(subject, pageSignal, onRead) {
  const part = refreshing(async signal => {
    const readAt = now();
    const [page, summary, counts] = await Promise.all([
      get('/v1/placements', {subject, pageSize: rowsRead}, signal),
      get('/v1/placements:summary', {pageSize: 1}, signal),
      readHistoryGaps(signal),
    ]);
    const isMatch = waits => waits.subject === subject || waits.decisionSubject === subject;
    const isCut = page.nextPageToken !== '';
    onRead?.({rows: page.placements, waiting: summary.waiting.filter(isMatch), isCut, readAt});
    const places = whereTable([page], summary, isMatch, counts.start);
    // One workload of a schedule cannot be forgotten alone.
    const isOwn = [...page.placements, ...summary.waiting].some(answer => answer.decisionSubject === subject);
    return card('Where it is now',
      stateWarnings(page, summary),
      places || [h('p', {class: 'muted'}, 'The current state has it on no cluster.'), stateBounds(summary)],
      omissions([page], summary),
      places && h('div', {class: 'line'},
        h('p', {class: 'bounds'}, 'This is what was last decided, not what was observed.'),
        isOwn && (session.mayDecide
          ? forgetButton(subject, () => part.reload())
          : permissionNote('decide', 'Forgetting a subject'))));
  }, {interval, signal: pageSignal});
  return part;
}
