// Draws a plan: the verdict, the problems, the table of workloads by cluster, and then the rest.
import {number} from '../lib/format.js';
import {badge, card, muted, table} from '../ui/parts.js';
import {labelOf} from './plan/items.js';
import {matrix, newView} from './plan/matrix.js';
import {problemsCard} from './plan/notes.js';
import {problemSections} from './plan/problems.js';
import {useCard} from './plan/use.js';
import {reminder, verdict} from './plan/verdict.js';

function lossResult({casualties, warnings}) {
  const workloads = new Set(casualties.map(note => note.target)).size;
  if (workloads > 0) return badge(`${number(workloads)} would not survive`, 'bad');
  return warnings.length > 0 ? badge('all survive, if there is room', 'warn') : badge('all survive', 'good');
}

const lossesCard = (title, losses) =>
  losses.length > 0 && card(title, table(title, ['If lost', 'Workloads there', 'Replicas lost', 'Result'], losses,
    loss => [loss.cluster, number(loss.workloads), number(loss.lost), lossResult(loss)], 'losses'));

const sweepCard = ({item, from, to, failures}) =>
  card(`${item} from ${number(from)} to ${number(to)} replicas`,
    muted(failures.length > 0 ? 'Some totals cannot be placed. They are listed above.' : 'Every total can be placed.'));

const changeWords = {CHANGE_TYPE_ADDED: 'added', CHANGE_TYPE_EDITED: 'edited', CHANGE_TYPE_DELETED: 'deleted'};

const changeCells = change =>
  [labelOf(change), changeWords[change.type] ?? 'changed', change.planned ? 'in this plan' : badge('unknown', 'warn')];

const otherChangesCard = changes =>
  changes.length > 0 && card('Other changes',
    table('Other changes', ['Object', 'Change', 'Effect'], changes, changeCells, 'other-changes', 10));

const notExplained = {
  code: 'NOT_EXPLAINED',
  message: 'This plan was made without explain. Edit it and run it again to see why.',
};

// Every option may be left out:
//   explain(item) gives a row's explanation, or a promise of it. Without it, that comes from the reply.
//   onToggle(cluster) makes each cluster a button that removes it from the plan, or adds it back.
//   lineButton(source, element) makes a button that goes to a problem's line. element is the problem.
//   leftOut is notes about input that could not be sent. With any, the plan has no verdict.
//   view is from newView, and keeps the filter and the page from one drawing to the next.
export function drawPlan(request, reply, options) {
  const {onToggle, lineButton, leftOut = [], view = newView()} = options;
  const explain = options.explain ?? (item => (planExplanation(reply).length > 0 ? item.explanation : [notExplained]));
  const sections = problemSections(reply, leftOut);
  const note = onToggle && reminder(request, reply, sections, leftOut);
  const grid = matrix(reply, sections, {view, without: request.without ?? [], onToggle, explain, note});
  return [
    verdict(request, reply, sections, leftOut),
    problemsCard(sections, {showRow: item => grid.showRow(item), lineButton}),
    grid.element,
    lossesCard('Losing the removed clusters', reply.removal ? [reply.removal] : []),
    lossesCard('Losing each cluster', reply.losses),
    reply.sweeps.map(sweepCard),
    otherChangesCard(reply.otherChanges),
    useCard(reply),
  ];
}

export const planExplanation = reply => reply.items.flatMap(item => item.explanation);
