// Narrows a plan's table, and says how much that hides. A filter is {text, clusters, changed, problems}.
import {h} from '../../lib/dom.js';
import {count, number} from '../../lib/format.js';
import {labelOf} from './items.js';

export const noFilter = () => ({text: '', clusters: '', changed: false, problems: false});

// With more clusters than this, the table has a filter for them, and their names stand upright.
export const manyClusters = 12;

const wordsOf = text => text.toLowerCase().split(/[\s,]+/).filter(Boolean);

// Takes {rows, clusters}, and gives those that pass. A row is {item, hasProblem}.
export function narrow(all, filter) {
  const words = wordsOf(filter.text);
  const clusterWords = wordsOf(filter.clusters);
  const isWanted = name => clusterWords.some(word => name.toLowerCase().includes(word));
  const hasWords = item => words.every(word => `${labelOf(item)} ${item.policy}`.toLowerCase().includes(word));
  const isThere = item => [item.targets, item.leaving].some(targets => targets.some(({name}) => clusters.has(name)));
  const clusters = new Set(clusterWords.length > 0 ? all.clusters.filter(isWanted) : all.clusters);
  const rows = all.rows.filter(({item, hasProblem}) =>
    hasWords(item) &&
    (!filter.problems || hasProblem) &&
    (!filter.changed || item.changed || item.error || item.lost > 0) &&
    (clusterWords.length === 0 || isThere(item)));
  return {rows, clusters: [...clusters]};
}

// Gives '' if nothing is hidden.
export function hiddenText(all, shown) {
  const problemsIn = ({rows}) => rows.filter(row => row.hasProblem).length;
  const part = (field, noun) => all[field].length > shown[field].length &&
    `${number(all[field].length - shown[field].length)} of ${count(all[field].length, noun)}`;
  const parts = [part('rows', 'row'), part('clusters', 'cluster')].filter(Boolean);
  const problems = problemsIn(all) - problemsIn(shown);
  const remark = problems > 0 ? ` ${count(problems, 'hidden row')} ${problems === 1 ? 'has' : 'have'} a problem.` : '';
  return parts.length > 0 ? `The filter hides ${parts.join(' and ')}.${remark}` : '';
}

// The fields change the filter in place.
export function filterFields(filter, all, onChange) {
  const field = (name, property, attributes) => {
    const oninput = () => {
      filter[name] = input[property];
      onChange();
    };
    const input = h('input', {name, oninput, ...attributes});
    input[property] = filter[name];
    return input;
  };
  const search = (name, label) => field(name, 'value', {type: 'search', placeholder: label, 'aria-label': label});
  const checkbox = (name, label) => h('label', {}, field(name, 'checked', {type: 'checkbox'}), label);
  return [
    search('text', 'Name, kind or policy'),
    (all.clusters.length > manyClusters || filter.clusters !== '') && search('clusters', 'Clusters'),
    checkbox('changed', 'Only changed'),
    checkbox('problems', 'Only problems'),
  ];
}
