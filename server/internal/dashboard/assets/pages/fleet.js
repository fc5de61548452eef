// The fleet page: what needs attention, what was last decided for each cluster, and what changed lately.
import {stateKinds} from '../draw/effects.js';
import {exampleCall} from '../draw/kinds.js';
import {changeReader} from '../lib/changes.js';
import {fill, h} from '../lib/dom.js';
import {clustersOf, isBehind, readSummary} from '../lib/fleet.js';
import {count, number, sum} from '../lib/format.js';
import {readHistoryGaps} from '../lib/history.js';
import {anyText, aPositiveNumber} from '../lib/params.js';
import {stateBounds, stateWarnings} from '../ui/answers.js';
import {attention} from '../ui/attention.js';
import {changesCard} from '../ui/changes.js';
import {clusterCard, readPreviews} from '../ui/clusters.js';
import {command} from '../ui/command.js';
import {callout, empty, heading} from '../ui/parts.js';
import {refreshing} from '../ui/refresh.js';
import {pager, searchField, viewChanger} from '../ui/view.js';
import {searchCard} from '../ui/where.js';

const interval = 3000; // milliseconds
const clustersPerPage = 12;

export const fleetParams = {cluster: anyText, subject: anyText, page: aPositiveNumber};

const welcome = () =>
  h('section', {class: 'card welcome'},
    h('h2', {}, 'No cluster has anything yet'),
    h('p', {},
      'A cluster appears here once a split, a placement or a schedule puts something on it. The request needs a ',
      h('code', {}, 'subject'), ', and must not be a dry run. ', exampleCall.description),
    command(exampleCall.route, exampleCall.request).element,
    h('p', {}, 'To watch a simulated fleet, run ', h('code', {}, 'umpire demo'), '.'));

const byName = new Intl.Collator('en', {numeric: true}).compare;

// Clusters with a problem come first. A page past the end is the last page.
function pageOf(clusters, {cluster: text = '', page}) {
  const hasProblem = cluster => cluster.problems.length > 0;
  const matching = clusters
    .filter(({name}) => name.toLowerCase().includes(text.toLowerCase()))
    .sort((a, b) => hasProblem(b) - hasProblem(a) || byName(a.name, b.name));
  const last = Math.max(1, Math.ceil(matching.length / clustersPerPage));
  const current = Math.min(last, Math.max(1, parseInt(page, 10) || 1));
  const start = (current - 1) * clustersPerPage;
  return {text, matching, current, last, start, shown: matching.slice(start, start + clustersPerPage)};
}

function clusterList({text, matching, current, last, start, shown}, total, previews, changeView) {
  const turnTo = page => page >= 1 && page <= last && (() => changeView({page: page > 1 && page}));
  const title = text ? `${number(matching.length)} of ${count(total, 'cluster')}` : count(total, 'cluster');
  return h('div', {class: 'stack'},
    h('div', {class: 'line list-head'},
      h('h2', {}, title, h('span', {class: 'muted'}, ` · ${count(sum(matching.map(c => c.replicas)), 'replica')}`)),
      pager(last > 1 && `${number(start + 1)} to ${number(start + shown.length)}`,
        ['previous', 'Previous', turnTo(current - 1)],
        ['next', 'Next', turnTo(current + 1)])),
    shown.length === 0 && empty('No cluster’s name contains ', h('b', {}, text), '.'),
    h('div', {class: 'cluster-cards'}, shown.map(cluster => clusterCard(cluster, previews.get(cluster.name)))));
}

const cutNote = ({nextPageToken, clusters}) =>
  nextPageToken !== '' && callout('warn', h('b', {}, 'Some clusters are missing. '),
    `This page reads only the first ${number(clusters.length)} by name.`);

export async function fleetPage({root, params, signal: pageSignal}) {
  const view = {cluster: params.cluster?.trim(), subject: params.subject?.trim(), page: params.page};
  const readChanges = changeReader(stateKinds);
  let wasBehind = false;
  const changeView = viewChanger('/', view, () => body.reload());

  async function load(signal) {
    const [summary, recent, counts] =
      await Promise.all([readSummary(signal), readChanges(signal), readHistoryGaps(signal)]);
    const clusters = clustersOf(summary);
    const page = pageOf(clusters, view);
    const [previews, found] = await Promise.all([
      readPreviews(page.shown, clusters, signal),
      view.subject ? searchCard(view.subject, summary, counts.start, signal) : false,
    ]);
    wasBehind = isBehind(summary, counts);
    return [
      stateBounds(summary),
      stateWarnings(summary),
      cutNote(summary),
      found,
      attention(summary, clusters),
      clusters.length === 0 ? welcome() : h('div', {class: 'with-side'},
        clusterList(page, clusters.length, previews, changeView),
        changesCard(recent, counts)),
    ];
  }

  const body = refreshing(load, {interval, signal: pageSignal, isBehind: () => wasBehind});
  fill(root,
    heading('Fleet', 'What was last decided for each cluster, not what was observed.',
      body.state,
      h('search', {class: 'finders'},
        searchField('find-cluster', 'Filter clusters', {
          value: view.cluster, placeholder: 'Name contains', signal: pageSignal,
          onChange: cluster => changeView({cluster, page: undefined}),
        }),
        searchField('find-subject', 'Find a subject or workload', {
          value: view.subject, placeholder: 'Name starts with', signal: pageSignal,
          onChange: subject => changeView({subject}),
        }))),
    body.element);
  await body.loaded;
}
