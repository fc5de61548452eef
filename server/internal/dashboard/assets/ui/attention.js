// Shows what needs attention in the fleet: what waits, clusters with a problem, refusals and warnings.
import {h} from '../lib/dom.js';
import {lacksUses} from '../lib/fleet.js';
import {count, dateTime, number} from '../lib/format.js';
import {recentHours} from '../lib/times.js';
import {age, answerLink, clusterLink, problemBadges, refusalBadge} from './answers.js';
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

function refusedPanel({refused, refusedSubjects}) {
  const title = `${count(refusedSubjects, 'subject')} ${Number(refusedSubjects) === 1 ? 'was' : 'were'} refused`;
  const draw = refusal => [
    h('div', {class: 'line'},
      link('/subject', {subject: refusal.subject}, refusal.subject), refusalBadge(refusal, refusal.reason)),
    h('small', {}, `${refusal.kind} · `, age(refusal.time), ' · ',
      refusal.lastAnswerTime ? ['its last answer was ', age(refusal.lastAnswerTime)] : 'no earlier answer is kept'),
  ];
  return panel('refusals', 'bad', title, refused, draw, [
    refused.length < refusedSubjects && `The newest ${number(refused.length)} are listed. `,
    'Each stays here until it is answered or forgotten.',
  ]);
}

const warningItem = ({code, subjects, examples}) =>
  h('li', {class: 'shares'},
    h('code', {}, code),
    count(subjects, 'subject'),
    examples.map(answer => answerLink(answer, answer.subject, {'data-key': `${code} ${answer.subject}`})),
    examples.length < subjects && link('/decisions', {warning: code}, 'and more'));

// Every code is shown, because the page does not know which of them are harmless.
const warningsPanel = warnings =>
  h('section', {id: 'warnings', class: 'card plain'},
    h('h2', {}, 'Warnings in the latest answers'), h('ul', {class: 'entries'}, warnings.map(warningItem)));

const allClear = ({since}) =>
  callout('good',
    h('b', {}, 'Nothing needs attention', since && ` in the answers since ${dateTime(since)}`, '. '),
    'No replica waits, no latest answer has a warning, and no subject’s latest split, placement or schedule was ',
    'refused. No cluster has a remedy action, lacks room or is over capacity. None is still empty, or left out of a ',
    `schedule, after a change in the last ${recentHours} hours.`);

// Nothing is called fine if the summary may lack something. The page has its own notes on most such gaps.
export function attention(summary, clusters) {
  const troubled = clusters.filter(cluster => cluster.problems.length > 0);
  // The panel of what waits says more than that warning does.
  const warnings = summary.answerWarnings.filter(({code}) => code !== 'UNPLACED' || summary.waiting.length === 0);
  const panels = [
    summary.waiting.length > 0 && waitingPanel(summary),
    troubled.length > 0 && troubledPanel(troubled),
    summary.refused.length > 0 && refusedPanel(summary),
  ].filter(Boolean);
  if (panels.length + warnings.length > 0) {
    return [
      panels.length > 0 && h('div', {class: 'attention'}, panels),
      warnings.length > 0 && warningsPanel(warnings),
    ];
  }
  if (summary.warnings.length > 0 || summary.nextPageToken || clusters.length === 0) return false;
  return lacksUses(summary)
    ? callout('plain', 'No problem was found, but some clusters are in too many schedules to check the room of each.')
    : allClear(summary);
}
