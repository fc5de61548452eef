// The live list of decisions, with its filters.
import {kinds} from '../draw/kinds.js';
import {fill, h} from '../lib/dom.js';
import {go, pick} from '../lib/route.js';
import {feed} from '../ui/feed.js';
import {empty, heading, link} from '../ui/parts.js';
import {gapsNow, welcome} from '../ui/record.js';

// A datetime-local field holds local time with no zone.
function localTime(value) {
  const date = new Date(value);
  return Number.isNaN(date.getTime()) ? '' : new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

const text = placeholder => (attributes, value) => h('input', {...attributes, value, placeholder, autocomplete: 'off', spellcheck: 'false'});
const moment = (attributes, value) => h('input', {...attributes, type: 'datetime-local', step: 1, value: localTime(value)});
const choice = options => (attributes, value) =>
  h('select', attributes, h('option', {value: ''}, 'Any'), options.map(option => h('option', {selected: option === value}, option)));

const fields = {
  subjectPrefix: ['Subject starts with', text('deployment/shop/')],
  subject: ['Subject is', text('Any')],
  kind: ['Kind', choice([...kinds.keys()])],
  outcome: ['Outcome', choice(['changed', 'unchanged', 'refused'])],
  cluster: ['Cluster', text('Any')],
  caller: ['Caller', text('Any')],
  warning: ['Warning', text('Any')],
  since: ['From', moment],
  until: ['Before', moment],
};

function filterForm(filters) {
  const edited = {...filters};
  const apply = () => go('/decisions', edited);
  return h('form', {
    class: 'filters',
    role: 'search',
    oninput: ({target}) => {
      edited[target.name] = target.type === 'datetime-local' && target.value ? new Date(target.value).toISOString() : target.value;
    },
    onchange: ({target}) => target.tagName === 'SELECT' && apply(),
    onsubmit: event => {
      event.preventDefault();
      apply();
    },
  },
  Object.entries(fields).map(([name, [label, control]]) =>
    h('label', {class: name}, label, control({name, id: `filter-${name}`}, filters[name]))),
  h('div', {class: 'actions'},
    h('button', {id: 'apply'}, 'Apply'),
    Object.keys(filters).length > 0 && link('/decisions', {}, 'Clear')));
}

export function listPage({root, params, signal}) {
  const filters = pick(params, Object.keys(fields));
  const whenEmpty = Object.keys(filters).length > 0 ? () => empty('No decision matches these filters.') : welcome;
  fill(root,
    heading('Decisions', 'Newest first. The filters are in the URL, so this view can be shared.'),
    gapsNow(signal),
    filterForm(filters),
    feed(filters, {signal, whenEmpty}));
}
