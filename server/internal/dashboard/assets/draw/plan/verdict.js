// Says whether a plan passes, and gives its totals.
import {h} from '../../lib/dom.js';
import {count} from '../../lib/format.js';
import {isCluster, shortList} from './items.js';
import {summaryOf} from './totals.js';
import {overfullClusters} from './use.js';

// A cluster gets remedies, and a Namespace goes everywhere with no policy. Neither shows that a policy works.
const isSelected = (item, reply) => !isCluster(item, reply) && (item.kind !== 'Namespace' || Boolean(item.policy));
const selectsNothing = (request, reply) => !request.only?.length && !reply.items.some(item => isSelected(item, reply));

// Gives [tone, title].
function verdictOf(request, reply, sections, leftOut) {
  if (leftOut.length > 0) return ['bad', 'No verdict: a part of the input is not planned'];
  if (reply.failed) return ['bad', 'The plan fails'];
  const deleted = reply.items.filter(item => item.deletedEverywhere).length;
  if (deleted > 0) return ['bad', `The plan passes, but it deletes ${count(deleted, 'running item')} everywhere`];
  if (reply.items.length === 0 && !reply.compared) return ['warn', 'There is nothing to plan'];
  if (selectsNothing(request, reply)) return ['warn', 'The plan passes, but no policy selects any workload'];
  const warnings = sections.flatMap(section => section.problems).length;
  if (warnings > 0) return ['warn', `The plan passes, with ${count(warnings, 'warning')}`];
  return [overfullClusters(reply).length > 0 ? 'warn' : 'good', 'The plan passes'];
}

export function verdict(request, reply, sections, leftOut) {
  const [tone, title] = verdictOf(request, reply, sections, leftOut);
  const overfull = overfullClusters(reply);
  const remarks = [
    request.without?.length > 0 && `Planned without ${request.without.join(', ')}.`,
    request.only?.length > 0 && `The plan was asked to show only ${shortList(request.only)}.`,
    request.strict && reply.failed && 'The plan is strict, so a warning fails it.',
    overfull.length > 0 && `More would be in use than there is on ${shortList(overfull)}.`,
    selectsNothing(request, reply)
      ? 'Check that the input has both the workloads and their policies, and that the selectors match.'
      : 'A workload that no policy selects is not counted or listed.',
  ];
  return h('section', {class: `callout verdict ${tone}`, 'aria-label': 'Verdict'},
    h('h2', {}, title),
    h('p', {class: 'totals'}, summaryOf(reply)),
    remarks.filter(Boolean).map(text => h('p', {class: 'muted'}, text)));
}

// A cluster is left out by a click in the table, from where the verdict may be out of sight. So it is repeated there.
export function reminder(request, reply, sections, leftOut) {
  const {without = []} = request;
  const [tone, title] = verdictOf(request, reply, sections, leftOut);
  return without.length > 0 && h('p', {class: `callout reminder ${tone}`},
    `Without ${without.join(', ')}: `, h('b', {}, `${title}. `), summaryOf(reply));
}
