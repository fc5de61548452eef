// Collects everything that a plan reports as wrong, with the most serious first.
//
// A section is {title, tone, problems}. A problem is {note, items, about}: a note, every item that has it,
// and any words that go before it.
import {count} from '../../lib/format.js';
import {labelOf, lossesOf, sharesOf, shortList, totalOf} from './items.js';

function mergeEqual(problems) {
  const groups = Map.groupBy(problems, ({note, about}) => JSON.stringify([note.code, note.message, about]));
  return [...groups.values()].map(group => ({...group[0], items: [...new Set(group.flatMap(({items}) => items))]}));
}

function deletion(item) {
  const shares = sharesOf(item);
  const stopped = -totalOf(shares).delta;
  const clusters = shortList(shares.map(share => share.target.name));
  const message = `It leaves ${clusters}${stopped > 0 ? `, and stops ${count(stopped, 'replica')}` : ''}.`;
  return {note: {code: 'DELETED_EVERYWHERE', message}, items: [item]};
}

function itemErrors(item) {
  const byMessage = Map.groupBy(item.targets.filter(target => target.error), target => target.error.message);
  const onTargets = [...byMessage.values()].map(targets =>
    ({note: targets[0].error, items: [item], about: `On ${shortList(targets.map(target => target.name))}`}));
  return item.error ? [{note: item.error, items: [item]}, ...onTargets] : onTargets;
}

// leftOut is notes about input that the plan should have had, and that was not sent.
export function problemSections(reply, leftOut) {
  const byLabel = Map.groupBy(reply.items, labelOf);
  const problemsOf = (notes, about) => notes.map(note => ({note, items: byLabel.get(note.target) ?? [], about}));
  const ofLosses = field => lossesOf(reply).flatMap(loss => problemsOf(loss[field], `Losing ${loss.cluster}`));
  const ofSweeps = field => reply.sweeps.flatMap(sweep => problemsOf(sweep[field], sweep.item));
  const itemWarnings = item => item.warnings
    .filter(note => !(item.deletedEverywhere && note.code === 'DELETED_EVERYWHERE'))
    .map(note => ({note, items: [item]}));

  return [
    ['Deleted from every cluster', 'bad', reply.items.filter(item => item.deletedEverywhere).map(deletion)],
    ['Could not be read, so the plan is incomplete', 'bad', problemsOf([...leftOut, ...reply.errors])],
    ['Errors', 'bad', reply.items.flatMap(itemErrors)],
    ['Would not survive', 'bad', ofLosses('casualties')],
    ['Totals that cannot be placed', 'bad', ofSweeps('failures')],
    ['Warnings', 'warn', problemsOf(reply.warnings)
      .concat(reply.items.flatMap(itemWarnings), ofLosses('warnings'), ofSweeps('shrinks'))],
  ].filter(([, , problems]) => problems.length > 0)
    .map(([title, tone, problems]) => ({title, tone, problems: mergeEqual(problems)}));
}
