// Bars that show how full a cluster is.
import {h, svg} from '../lib/dom.js';
import {count} from '../lib/format.js';
import {formatQuantity} from '../lib/quantity.js';
import {amountsOf, resourceUses, shareOf} from '../lib/use.js';
import {muted} from './parts.js';

// Only a resource with nothing free is shown as 100%, and only an unused one as 0%.
function percentText({share, free}) {
  if (free < 0) return Number.isFinite(share) ? `${Math.max(101, Math.round(share * 100))}%` : 'over';
  return `${free === 0 ? 100 : Math.min(99, Math.max(Math.ceil(Math.min(1, share)), Math.round(share * 100)))}%`;
}

function levelOf({free, capacity}) {
  if (free < 0) return 'over';
  if (capacity === 0) return 'none';
  return free === 0 ? 'full' : 'open';
}

// parts divides the bar. Each has an amount, a className and a title. before is the amount that was used earlier.
function meter(use, {parts = [{amount: use.used, className: 'level'}], before} = {}) {
  const {resource, used, capacity} = use;
  const percent = amount => `${Math.min(1, shareOf(amount, Math.max(capacity, used))) * 100}%`;
  const level = levelOf(use);
  const amounts = level === 'none' ? 'has none' : `${formatQuantity(used)} of ${formatQuantity(capacity)}`;
  const earlier = before === undefined ? '' : `, ${formatQuantity(before)} before`;
  let start = 0;
  const segment = ({amount, className, title}) => {
    const x = percent(start);
    start += amount;
    return svg('rect', {class: className, x, width: percent(amount), height: '100%'}, title && svg('title', {}, title));
  };
  return h('div', {class: `meter is-${level}`},
    h('span', {}, resource),
    h('div', {class: 'gauge', role: 'img', 'aria-label': `${resource}: ${amounts}${earlier}`},
      before !== undefined &&
        svg('svg', {class: 'before'},
          before !== used && svg('rect', {class: 'unchanged', height: '100%', width: percent(before)})),
      svg('svg', {class: 'after'}, parts.map(segment))),
    h('span', {class: 'change'}, level !== 'none' && h('b', {}, percentText(use)), ' ', muted(amounts)));
}

function unbounded(cluster, limit) {
  const used = [...amountsOf(cluster.used)].slice(0, limit);
  const amounts = used.map(([resource, amount]) => `${formatQuantity(amount)} ${resource}`);
  return h('p', {class: 'muted'}, 'Unbounded', used.length > 0 && `, with ${amounts.join(', ')} in use`);
}

// Takes a message with "used" and "free", and draws its fullest resources. detailsOf gives a meter's options.
export function meters(cluster, limit, detailsOf = () => undefined) {
  const uses = resourceUses(cluster);
  const shown = uses.slice(0, limit).sort((a, b) => a.resource.localeCompare(b.resource));
  const hidden = uses.length - shown.length;
  return h('div', {class: 'meters'},
    uses.length > 0 ? shown.map(use => meter(use, detailsOf(use))) : unbounded(cluster, limit),
    hidden > 0 && h('small', {}, `Not shown: ${count(hidden, 'resource')} with as much room or more.`));
}
