// The live list of decisions, with its filters.
import {kinds} from '../draw/kinds.js';
import {fill, h} from '../lib/dom.js';
import {goTo, pick} from '../lib/route.js';
import {feed} from '../ui/feed.js';
import {fetchGaps, welcome} from '../ui/gaps.js';
import {empty, heading, link, outcomes} from '../ui/parts.js';

// A datetime-local field holds local time with no zone.
function localTime(value) {
  const date = new Date(value);
  if (Number.isNaN(date.getTime())) return '';
  const shifted = new Date(date - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 'YYYY-MM-DDThh:mm:ss'.length);
}

// A control makes its element from attributes and a value.
const textControl = placeholder => (attributes, value) =>
  h('input', {...attributes, value, placeholder, autocomplete: 'off', spellcheck: 'false'});
const timeControl = (attributes, value) =>
  h('input', {...attributes, type: 'datetime-local', step: 1, value: localTime(value)});
const selectControl = options => (attributes, value) =>
  h('select', attributes,
    h('option', {value: ''}, 'Any'),
    options.map(option => h('option', {selected: option === value}, option)));

// The label and the control of each filter.
const fields = {
  subjectPrefix: ['Subject starts with', textControl('deployment/shop/')],
  subject: ['Subject is', textControl('Any')],
  kind: ['Kind', selectControl([...kinds.keys()])],
  outcome: ['Outcome', selectControl(outcomes)],
  cluster: ['Cluster', textControl('Any')],
  caller: ['Caller', textControl('Any')],
  warning: ['Warning', textControl('Any')],
  since: ['From', timeControl],
  until: ['Before', timeControl],
};

function filterForm(filters) {
  const edited = {...filters};
  const oninput = ({target: {name, type, value}}) => {
    edited[name] = type === 'datetime-local' && value ? new Date(value).toISOString() : value;
  };
  const onchange = ({target}) => {
    if (target.tagName === 'SELECT') goTo('/decisions', edited);
  };
  const onsubmit = event => {
    event.preventDefault();
    goTo('/decisions', edited);
  };
  return h('form', {class: 'filters', role: 'search', oninput, onchange, onsubmit},
    Object.entries(fields).map(([name, [label, control]]) =>
      h('label', {class: name}, label, control({name, id: `filter-${name}`}, filters[name]))),
    h('div', {class: 'actions'},
      h('button', {id: 'apply'}, 'Apply'),
      Object.keys(filters).length > 0 && link('/decisions', {}, 'Clear')));
}

export function listPage({root, params, signal}) {
  const filters = pick(params, Object.keys(fields));
  const drawEmpty = Object.keys(filters).length > 0 ? () => empty('No decision matches these filters.') : welcome;
  fill(root,
    heading('Decisions', 'Newest first. The filters are in the URL, so you can share this view.'),
    fetchGaps(signal),
    filterForm(filters),
    feed(filters, {signal, drawEmpty}));
}
