// Shows how full each cluster is, as `umpire plan --by-cluster` does.
import {h} from '../../lib/dom.js';
import {max} from '../../lib/format.js';
import {card, muted, table} from '../../ui/parts.js';

const [mebibyte, gibibyte] = [2 ** 20, 2 ** 30];
const shownAtFirst = 10;

// A tie is rounded as the command line rounds it.
const [whole, tenths] = [0, 1].map(maximumFractionDigits =>
  new Intl.NumberFormat('en', {maximumFractionDigits, roundingMode: 'halfEven', useGrouping: false}));

function amountText(resource, amount) {
  if (resource === 'cpu') return String(amount / 1000);
  if (amount >= 10 * gibibyte) return `${tenths.format(amount / gibibyte)}Gi`;
  return amount >= mebibyte ? `${whole.format(amount / mebibyte)}Mi` : String(amount);
}

// JSON gives 64-bit numbers as text. An unknown size is NaN here, for which every comparison is false.
const isOver = use => Number(use.after) > Number(use.allocatable);
const fullness = ({resources}) => max(resources.map(use => use.after / use.allocatable || 0));

export const overfullClusters = reply =>
  reply.clusterUse.filter(({resources}) => resources.some(isOver)).map(({cluster}) => cluster);

function useCell(use) {
  const text = amount => amountText(use.resource, Number(amount));
  const amounts = [...new Set([text(use.before), text(use.after)])].join('→');
  if (use.allocatable === undefined) return `${amounts} of ?`;
  const percent = use.allocatable > 0 && ` (${whole.format(100 * use.after / use.allocatable)}%)`;
  return h('span', {class: isOver(use) && 'toned bad'}, `${amounts} of ${text(use.allocatable)}`, percent);
}

export function useCard({clusterUse}) {
  const inUse = clusterUse.flatMap(({resources}) => resources).filter(use => use.before > 0 || use.after > 0);
  const names = [...new Set(['pods', ...inUse.map(use => use.resource)])].sort();
  const cellsOf = ({cluster, resources}) => [cluster, ...names.map(name => {
    const use = resources.find(({resource}) => resource === name);
    return use ? useCell(use) : muted('–');
  })];
  const fullestFirst = clusterUse.toSorted((a, b) => fullness(b) - fullness(a));
  return clusterUse.length > 0 && card('Use of each cluster, fullest first',
    table('Use of each cluster', ['Cluster', ...names], fullestFirst, cellsOf, 'plan-use', shownAtFirst));
}
