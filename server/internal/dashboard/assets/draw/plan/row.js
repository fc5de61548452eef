// Draws one item of a plan: the cells of its row, and the details that the row opens.
import {fill, h} from '../../lib/dom.js';
import {fullName, number} from '../../lib/format.js';
import {errorBox} from '../../ui/error.js';
import {badge, button, diffLines, muted, noteList, paged, setChange} from '../../ui/parts.js';
import {errorsOf, hasActions, needsDiff, sharesOf, shortList, totalOf} from './items.js';

const toned = (tone, text) => h('span', {class: `count ${tone}`}, text);

function replicasText({replicas, delta}) {
  if (delta === 0) return toned('', number(replicas));
  return toned(delta > 0 ? 'good' : 'bad', `${number(replicas - delta)}→${number(replicas)}`);
}

function shareText(share) {
  const {target} = share;
  if (target.error) return toned('bad', 'error');
  if (share.isLeaving && share.delta === 0) return toned('bad', 'leaves');
  if (share.hasReplicas) return replicasText(share);
  if (target.owner || share.changesOwner) return toned(target.added ? 'good' : '', target.owner || 'nobody');
  return target.added ? toned('good', 'new') : h('span', {class: 'count', role: 'img', 'aria-label': 'placed'}, '✓');
}

const shareCell = share => [
  shareText(share),
  needsDiff(share) && h('span', {title: 'Its object changes. Open the row to see how.'}, '*'),
  share.changesOwner && h('small', {}, `was ${share.target.currentOwner}`),
  share.target.refused.length > 0 && h('small', {}, `refused: ${share.target.refused.join(', ')}`),
];

function totalCell(item, shares) {
  const total = totalOf(shares);
  if (item.error) return toned('bad', 'error');
  return total.hasReplicas && replicasText(total);
}

const codeBadges = (notes, tone) => [...new Set(notes.map(note => note.code))].map(code => badge(code, tone));

// row is {item, casualties}.
export function rowCells({item, casualties}, clusters) {
  const shares = sharesOf(item);
  const byCluster = new Map(shares.map(share => [share.target.name, share]));
  return [
    h('th', {scope: 'row'},
      h('button', {type: 'button', class: 'opener', 'aria-expanded': 'false'}, fullName(item)),
      h('small', {}, [item.kind, item.policy].filter(Boolean).join(' · ')),
      h('span', {class: 'badges'},
        codeBadges([...errorsOf(item), ...casualties], 'bad'),
        codeBadges(item.warnings, 'warn'),
        item.lost > 0 && badge(`${number(item.lost)} lost`, 'warn'),
        hasActions(item) && setChange(item.actions, item.addedActions, item.removedActions))),
    h('td', {class: 'total'}, totalCell(item, shares)),
    clusters.map(name => h('td', {}, byCluster.has(name) && shareCell(byCluster.get(name)))),
  ];
}

function diffs(item) {
  const byDiff = Map.groupBy(sharesOf(item).filter(needsDiff), share => share.target.diff);
  const list = h('div');
  return byDiff.size > 0 && [list, paged(list, [...byDiff], ([diff, shares]) => h('div', {},
    h('h3', {}, `On ${shortList(shares.map(share => share.target.name))}`),
    diffLines(diff.trimEnd().split('\n'))), 5)];
}

// explain takes the item and gives its explanation, or a promise of it.
function explanation(item, explain) {
  const element = h('div', {class: 'explanation', 'aria-live': 'polite'});
  async function load() {
    fill(element, h('p', {class: 'busy'}, 'Asking why…'));
    try {
      fill(element, noteList(await explain(item)) || muted('There is nothing more to explain.'));
    } catch (error) {
      fill(element, errorBox(error), button('Ask again', load));
    }
  }
  load();
  return element;
}

// A wide table may have these cells off the screen, and the explanation starts with whichever cluster sorts first.
function places(item) {
  if (item.answer === 'PLAN_ANSWER_OWNERS') return false;
  const shares = sharesOf(item).filter(share => !share.isLeaving && (share.replicas > 0 || !share.hasReplicas));
  const list = h('div', {class: 'shares'}, muted('Placed on'));
  const place = ({target, hasReplicas, replicas}) =>
    h('span', {}, h('span', {}, target.name), hasReplicas && h('b', {}, number(replicas)));
  return shares.length > 0 && [list, paged(list, shares.sort((a, b) => b.replicas - a.replicas), place, 20)];
}

export const rowDetails = ({item, casualties}, explain) => [
  h('h3', {}, item.kind, ' ', fullName(item), ' ', muted([item.apiVersion, item.system].filter(Boolean).join(' · '))),
  places(item),
  noteList([...errorsOf(item), ...casualties], 'bad'),
  noteList(item.warnings, 'warn'),
  explanation(item, explain),
  diffs(item),
];
