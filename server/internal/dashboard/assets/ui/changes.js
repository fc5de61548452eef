// Shows what changed lately.
import {h} from '../lib/dom.js';
import {number} from '../lib/format.js';
import {recentHours, recentSince} from '../lib/times.js';
import {age, clusterLink, tail} from './answers.js';
import {beginningText, gaps} from './gaps.js';
import {badge, card, delta, empty, link, muted} from './parts.js';

const changesShown = 8;
const clustersPerChange = 6;

const effectBadges = ({gained = 0, lost = 0, started = [], ended = [], word, isVacated}) => [
  word && badge(word, isVacated ? 'bad' : 'good'),
  delta(-lost),
  delta(gained),
  ended.map(name => badge(`− ${name}`)),
  started.map(name => badge(`+ ${name}`, 'accent')),
];

// A cluster that something has left comes first, so that it is not the one left out.
function effectList(effects) {
  const weight = ({isVacated, isLeftOut}) => Number(Boolean(isVacated)) + Number(Boolean(isLeftOut));
  const sorted = effects.toSorted((a, b) => weight(b) - weight(a) || (b.lost ?? 0) - (a.lost ?? 0));
  return h('div', {class: 'shares'},
    sorted.slice(0, clustersPerChange).map(effect =>
      h('span', {}, clusterLink(effect.cluster), effectBadges(effect))),
    sorted.length > clustersPerChange && muted(`and ${number(sorted.length - clustersPerChange)} more`));
}

const changeItem = ({id, time: at, kind, subject, summary, effects}) =>
  h('li', {},
    h('div', {class: 'line'}, h('span', {class: 'tail'}, link('/decision', {id, subject}, tail(subject || kind))),
      age(at)),
    effects.length > 0 ? effectList(effects) : h('small', {}, `${kind}: ${summary}`));

// A record without its reply has no effects. It may have changed the cluster, so it stays.
const onCluster = (changes, name) => changes.flatMap(change => {
  const effects = change.effects.filter(effect => effect.cluster === name);
  return effects.length > 0 || change.effects.length === 0 ? {...change, effects} : [];
});

// Takes the result of a changeReader, and of readHistoryGaps. With a cluster, it shows only what changed there.
export function changesCard({changes, hasMore}, counts, cluster) {
  const shown = (cluster ? onCluster(changes, cluster) : changes).slice(0, changesShown);
  const beginning = beginningText(counts.start, recentSince());
  const period = beginning ? '' : ` in the last ${recentHours} hours`;
  const none = hasMore ? 'None among the latest records.' : `None is recorded${period}.`;
  return card('Recent changes',
    gaps({...counts, changesOnly: false}), // Changes are recorded in either mode.
    shown.length > 0 ? h('ul', {id: 'changes', class: 'entries'}, shown.map(changeItem)) : empty(none),
    beginning && h('p', {class: 'bounds'}, beginning),
    h('p', {class: 'bounds'},
      hasMore && shown.length > 0 && 'Only the latest few of each kind. ',
      link('/decisions', {outcome: 'changed', cluster}, 'All changes')));
}
