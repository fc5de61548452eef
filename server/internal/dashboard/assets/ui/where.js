// Shows where subjects are now, across clusters.
import {get} from '../lib/api.js';
import {now} from '../lib/clock.js';
import {h} from '../lib/dom.js';
import {lacksUses, refusalOf} from '../lib/fleet.js';
import {number} from '../lib/format.js';
import {readHistoryGaps} from '../lib/history.js';
import {session} from '../lib/session.js';
import {permissionNote} from './access.js';
import {
  age, clusterLink, refusalBadge, rowName, stateBounds, stateWarnings, unmarkedRefusals, whyLink,
} from './answers.js';
import {waitsText} from './attention.js';
import {forgetButton} from './forget.js';
import {badge, card, link, muted, table} from './parts.js';
import {refreshing} from './refresh.js';

const rowsRead = 500;
const subjectsAtFirst = 10;
const schedulesSearched = 8;
const schedulesOffered = 20;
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

// A refused subject that has no other entry of its kind has one for its refusal.
const refusedEntries = (refused, entries) => refused
  .filter(({subject, kind}) => !entries.some(({answer}) => answer.decisionSubject === subject && answer.kind === kind))
  .map(refusal => ({answer: {...refusal, decisionSubject: refusal.subject}, rows: [], isRefusal: true}));

// isMatch says whether a waiting or refused subject belongs in the table. Returns false if nothing matches.
function whereTable(pages, summary, isMatch, historyStart) {
  const entries = entriesOf(pages, summary.waiting.filter(isMatch));
  entries.push(...refusedEntries(summary.refused.filter(isMatch), entries));
  const cellsOf = ({answer, isRefusal, ...entry}) => [
    link('/subject', {subject: answer.decisionSubject}, rowName(answer)),
    isRefusal ? refusalBadge(answer, 'refused') : placesCell(entry),
    muted(answer.kind),
    [age(answer.time), ' ', refusalBadge(refusalOf(answer, summary))],
    whyLink(answer, historyStart),
  ];
  const columns = ['Subject', 'Clusters', 'Kind', 'Decided', 'Record'];
  return entries.length > 0 && table('Where it is now', columns, entries, cellsOf, 'rows where', subjectsAtFirst);
}

const omissions = (pages, {waiting, waitingSubjects, ...summary}) => [
  unmarkedRefusals(summary),
  pages.some(page => page.nextPageToken) &&
    h('p', {class: 'bounds'}, `More rows match than the ${rowsRead} that were read. Search for a longer name.`),
  waiting.length < waitingSubjects &&
    h('p', {class: 'bounds'}, `Unplaced replicas are known only for the ${waiting.length} subjects with the most.`),
];

// Whether the summary may lack a schedule, or a subject that has no rows.
const isPartial = summary =>
  summary.warnings.length > 0 || summary.nextPageToken !== '' || lacksUses(summary) ||
  summary.waiting.length < summary.waitingSubjects || summary.refused.length < summary.refusedSubjects;

const notSearched = (schedules, text) =>
  h('p', {class: 'muted'},
    'The workloads of some schedules were not searched. Type SCHEDULE/WORKLOAD',
    schedules.length > 0 && ', or choose one:',
    schedules.slice(0, schedulesOffered).map(name => [' ', link('/', {subject: `${name}/${text}`}, name)]), '.');

// Finds the subjects that start with a text. A workload's subject starts with its schedule's, so it looks there too.
export async function searchCard(text, summary, historyStart, signal) {
  const schedules = [...new Set(summary.clusters.flatMap(cluster => cluster.uses.map(use => use.subject)))].sort();
  const isInSchedule = schedules.some(schedule => text.startsWith(`${schedule}/`));
  const others = schedules.slice(schedulesSearched);
  const prefixes = [text, ...schedules.slice(0, schedulesSearched).map(schedule => `${schedule}/${text}`)];
  const pages = [];
  for (const subjectPrefix of prefixes) {
    pages.push(await get('/v1/placements', {subjectPrefix, pageSize: rowsRead}, signal));
  }
  const isMatch = ({subject}) => prefixes.some(prefix => subject.startsWith(prefix));
  const none = others.length > 0 || isPartial(summary)
    ? 'Only a part of the current state was searched, and nothing there starts with '
    : 'Nothing that is placed, waiting or refused starts with ';
  return card('Where it is now',
    whereTable(pages, summary, isMatch, historyStart) || h('p', {class: 'muted'}, none, h('b', {}, text), '.'),
    !isInSchedule && (others.length > 0 || lacksUses(summary)) && notSearched(others, text),
    omissions(pages, summary),
    h('p', {class: 'bounds'}, 'Only the start of a name is matched.'));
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
    const isOwn = [...page.placements, ...summary.waiting].some(answer => answer.decisionSubject === subject) ||
      [...summary.refused, ...summary.answerWarnings.flatMap(warning => warning.examples)].some(isMatch);
    return card('Where it is now',
      stateWarnings(page, summary),
      places || [h('p', {class: 'muted'}, 'The current state has it on no cluster.'), stateBounds(summary)],
      omissions([page], summary),
      (places || isOwn) && h('div', {class: 'line'},
        h('p', {class: 'bounds'}, 'This is what was last decided, not what was observed.'),
        isOwn && (session.mayDecide
          ? forgetButton(subject, () => part.reload())
          : permissionNote('decide', 'Forgetting a subject'))));
  }, {interval, signal: pageSignal});
  return part;
}
