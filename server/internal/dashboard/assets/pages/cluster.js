// One cluster: all that is on it, its use, its remedy actions and its recent changes.
import {rowKinds, stateKinds} from '../draw/effects.js';
import {get} from '../lib/api.js';
import {changeReader} from '../lib/changes.js';
import {fill, h} from '../lib/dom.js';
import {absentCluster, clustersOf, isBehind, refusalOf} from '../lib/fleet.js';
import {count, number} from '../lib/format.js';
import {readHistoryGaps} from '../lib/history.js';
import {anyText, oneOf, requiredName} from '../lib/params.js';
import {session} from '../lib/session.js';
import {permissionNote} from '../ui/access.js';
import {age, refusalBadge, rowName, stateBounds, stateWarnings, unmarkedRefusals, whyLink} from '../ui/answers.js';
import {changesCard} from '../ui/changes.js';
import {clusterUse} from '../ui/clusters.js';
import {dismissButton, forgetActionsButton, forgetButton} from '../ui/forget.js';
import {badge, callout, card, empty, heading, link, muted, table} from '../ui/parts.js';
import {refreshing} from '../ui/refresh.js';
import {pager, searchField, viewChanger} from '../ui/view.js';

const interval = 3000; // milliseconds
const pageSize = 50;

export const clusterParams = {name: requiredName, subjectPrefix: anyText, kind: oneOf(rowKinds), pageToken: anyText};

// Each button removes only what its note shows.
function removeButton({subject, isAction, isDeparture}, cluster, onForgotten) {
  if (isAction) return forgetActionsButton(subject, cluster, onForgotten);
  return isDeparture && dismissButton(cluster, onForgotten);
}

const problemNote = (problem, cluster, historyStart, onForgotten) =>
  callout(problem.tone, h('div', {class: 'line problem'},
    h('span', {}, badge(problem.label, problem.tone), ' by ', h('b', {}, problem.subject), ', ', age(problem.time)),
    h('span', {}, whyLink(problem, historyStart), ' ',
      session.mayDecide && removeButton(problem, cluster, onForgotten))));

// A cluster that was emptied long ago has no problem, but it is listed until it is dismissed.
function notesOf({problems, subjects, lastDeparture}) {
  const isUnmarked = Number(subjects) === 0 && lastDeparture && !problems.some(problem => problem.isDeparture);
  return isUnmarked ? [...problems, {label: 'emptied', tone: 'plain', isDeparture: true, ...lastDeparture}] : problems;
}

function rowsTable(rows, summary, historyStart, onForgotten) {
  const columns = ['Subject', 'Replicas', 'Kind', 'Decided', 'Record'];
  return table('On this cluster', columns, rows, row => [
    link('/subject', {subject: row.decisionSubject}, rowName(row)),
    row.replicas ? h('b', {}, number(row.replicas)) : muted('placed'),
    muted(row.kind),
    [age(row.time), ' ', refusalBadge(refusalOf(row, summary))],
    h('div', {class: 'line'},
      h('span', {}, whyLink(row, historyStart)),
      // One workload of a schedule cannot be forgotten alone.
      session.mayDecide && !row.workload && forgetButton(row.subject, onForgotten, 'quiet')),
  ], 'rows');
}

function emptyText({subjectPrefix, kind, pageToken}, {isAbsent, uses}) {
  if (isAbsent) return 'No latest answer names this cluster. Check its name.';
  if (pageToken) return 'There are no more rows.';
  if (subjectPrefix && uses.length > 0) {
    return `No row matches. A workload’s subject starts with its schedule’s, as in ${uses[0].subject}/WORKLOAD.`;
  }
  return subjectPrefix || kind ? 'No row matches the filters.' : 'No latest answer puts anything here.';
}

const kindField = (chosen, onChange) =>
  h('label', {}, 'Kind', h('select', {id: 'find-kind', onchange: ({target}) => onChange(target.value)},
    ['', ...rowKinds].map(kind => h('option', {value: kind, selected: kind === chosen}, kind || 'any'))));

export async function clusterPage({root, params, signal: pageSignal}) {
  const {name, subjectPrefix, kind, pageToken} = params;
  const view = {name, subjectPrefix: subjectPrefix?.trim(), kind, pageToken};
  const readChanges = changeReader(stateKinds, name);
  let wasBehind = false;
  const changeView = viewChanger('/cluster', view, () => body.reload());
  const filter = changes => changeView({...changes, pageToken: undefined});
  // Maps the token of a page to that of the page before it. A shared link has none, so it leads to the first page.
  const earlierTokens = new Map();

  function rowPager(token, nextToken) {
    const turnTo = to => () => changeView({pageToken: to});
    if (nextToken) earlierTokens.set(nextToken, token);
    const back = !token || earlierTokens.has(token) ? 'Previous' : 'First';
    return pager(false,
      ['previous', back, token && turnTo(earlierTokens.get(token))],
      ['next', 'Next', nextToken && turnTo(nextToken)]);
  }

  async function load(signal) {
    const {name: cluster, ...filters} = view;
    const [summary, page, recent, counts] = await Promise.all([
      get('/v1/placements:summary', {cluster}, signal),
      get('/v1/placements', {cluster, ...filters, pageSize}, signal),
      readChanges(signal),
      readHistoryGaps(signal),
    ]);
    const state = clustersOf(summary)[0] ?? absentCluster(name);
    wasBehind = isBehind(summary, counts);
    const historyStart = counts.start;
    return [
      stateBounds(summary),
      stateWarnings(summary, page),
      notesOf(state).map(problem => problemNote(problem, state.name, historyStart, body.reload)),
      h('div', {class: 'with-side cluster-page'},
        h('section', {class: 'card'},
          h('div', {class: 'line list-head'},
            h('h2', {}, count(state.subjects, 'subject'), muted(` · ${count(state.replicas, 'replica')} in all`)),
            rowPager(filters.pageToken, page.nextPageToken)),
          page.placements.length > 0
            ? rowsTable(page.placements, summary, historyStart, body.reload)
            : empty(emptyText(filters, state)),
          page.placements.length > 0 && unmarkedRefusals(summary),
          !session.mayDecide && h('p', {class: 'bounds'}, permissionNote('decide', 'Forgetting a subject'))),
        card('Use',
          clusterUse(state, Infinity, Infinity),
          state.uses.length > 0 && h('p', {class: 'bounds'}, 'Each schedule counts only its own workloads.')),
        changesCard(recent, counts, name)),
    ];
  }

  const body = refreshing(load, {interval, signal: pageSignal, isBehind: () => wasBehind});
  fill(root,
    heading(name, 'What was last decided for this cluster, not what was observed.',
      body.state,
      h('search', {class: 'finders'},
        searchField('find-subject', 'Filter subjects', {
          value: view.subjectPrefix, placeholder: 'Name starts with', signal: pageSignal,
          onChange: text => filter({subjectPrefix: text}),
        }),
        kindField(kind, chosen => filter({kind: chosen})))),
    body.element);
  await body.loaded;
}
