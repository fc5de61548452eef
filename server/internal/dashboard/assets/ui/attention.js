// Shows what needs attention in the fleet: what waits, clusters with a problem, and refusals.
import {h} from '../lib/dom.js';
import {ago, count, number} from '../lib/format.js';
import {age, answerLink, clusterLink, problemBadges} from './answers.js';
import {badge, callout, link, paged} from './parts.js';

const itemsAtFirst = 4;

function panel(id, tone, title, items, draw, footnote) {
  const list = h('ul', {class: 'entries'});
  const more = paged(list, items, item => h('li', {}, draw(item)), itemsAtFirst);
  more.id = `${id}-more`;
  return h('section', {id, class: `card ${tone}`},
    h('h2', {}, title), list, more, footnote && h('p', {class: 'bounds'}, footnote));
}

export const waitsText = ({replicas, waitsFor}) =>
  (waitsFor.length > 0 ? `${number(replicas)} waiting for ${waitsFor.join(', ')}` : `${number(replicas)} unplaced`);

function waitingPanel({waiting, waitingSubjects, waitingReplicas}) {
  const title = `${count(waitingReplicas, 'replica')} ${Number(waitingReplicas) === 1 ? 'waits' : 'wait'} for a place`;
  const draw = entry => [
    h('div', {class: 'line'}, answerLink(entry, entry.workload || entry.subject), badge(waitsText(entry), 'bad')),
    h('small', {}, entry.workload && `in ${entry.decisionSubject} · `, age(entry.time)),
  ];
  const footnote = waiting.length < waitingSubjects &&
    `The ${number(waiting.length)} largest of ${count(waitingSubjects, 'subject')} are listed.`;
  return panel('waiting', 'bad', title, waiting, draw, footnote);
}

function troubledPanel(clusters) {
  const title = `${count(clusters.length, 'cluster')} ${clusters.length === 1 ? 'needs' : 'need'} attention`;
  return panel('troubled', 'warn', title, clusters, ({name, problems, subjects, replicas}) => [
    h('div', {class: 'line'}, clusterLink(name), problemBadges(problems)),
    h('small', {}, Number(subjects) > 0
      ? `still has ${count(subjects, 'subject')} and ${count(replicas, 'replica')}`
      : 'nothing is placed there'),
  ]);
}

function afterRefusal({row, isAnswered}) {
  if (isAnswered) return badge('answered since', 'good');
  return row && badge(`keeps its answer of ${ago(row.time)}`, 'warn');
}

function refusalsPanel({refusals, hasMore}) {
  const draw = refusal => [
    h('div', {class: 'line'},
      link('/decision', {id: refusal.id, subject: refusal.subject}, refusal.subject || refusal.kind),
      age(refusal.time)),
    h('small', {class: 'clipped', title: refusal.summary}, refusal.summary),
    afterRefusal(refusal),
  ];
  const tone = refusals.some(refusal => !refusal.isAnswered) ? 'bad' : 'plain';
  return panel('refusals', tone, 'Recent refusals', refusals.toSorted((a, b) => a.isAnswered - b.isAnswered), draw, [
    'A refusal leaves the old rows in place. ',
    link('/decisions', {outcome: 'refused'}, hasMore ? 'More refusals' : 'All refusals'),
  ]);
}

// isComplete is false if the summary or the history may lack something. Then nothing is called fine.
export function attention(summary, clusters, refused, isComplete) {
  const troubled = clusters.filter(cluster => cluster.problems.length > 0);
  const panels = [
    summary.waiting.length > 0 && waitingPanel(summary),
    troubled.length > 0 && troubledPanel(troubled),
    (refused.refusals.length > 0 || refused.hasMore) && refusalsPanel(refused),
  ].filter(Boolean);
  if (panels.length > 0) return h('div', {class: 'attention'}, panels);
  return isComplete && clusters.length > 0 && callout('good',
    'No replica waits, no cluster has a remedy action or is over capacity, ',
    'and the history has no recent refusal that affects a cluster.');
}
