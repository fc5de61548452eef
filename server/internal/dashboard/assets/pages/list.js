// The live list of decisions, with its filters.
import {kinds} from '../draw/kinds.js';
import {fill, h} from '../lib/dom.js';
import {time} from '../lib/format.js';
import {aTime, exactName, oneOf} from '../lib/params.js';
import {goTo} from '../lib/route.js';
import {isDuration, localTime, readTime, timeForms} from '../lib/times.js';
import {feed} from '../ui/feed.js';
import {welcome} from '../ui/gaps.js';
import {callout, empty, heading, link, outcomes} from '../ui/parts.js';

const input = attributes => h('input', {...attributes, autocomplete: 'off', spellcheck: 'false'});

// A control checks a parameter, and draws its element from attributes and a value.
// read turns what the user typed into a parameter. It returns undefined if it cannot.
const nameControl = placeholder => ({
  check: exactName,
  draw: (attributes, value) => input({...attributes, value, placeholder}),
  read: text => text,
});
const timeControl = placeholder => ({
  check: aTime,
  draw: (attributes, value = '') =>
    input({...attributes, placeholder, value: value && !isDuration(value) ? localTime(readTime(value)) : value}),
  read: text => (!text || isDuration(text) ? text : readTime(text)),
});
const selectControl = options => ({
  check: oneOf(options),
  draw: (attributes, value) =>
    h('select', attributes,
      h('option', {value: ''}, 'Any'),
      options.map(option => h('option', {selected: option === value}, option))),
  read: text => text,
});

const fields = {
  subjectPrefix: {label: 'Subject starts with', ...nameControl('deployment/shop/')},
  subject: {label: 'Subject is', ...nameControl('Any')},
  kind: {label: 'Kind', ...selectControl([...kinds.keys()])},
  outcome: {label: 'Outcome', ...selectControl(outcomes)},
  cluster: {label: 'Cluster', ...nameControl('Any')},
  caller: {label: 'Caller', ...nameControl('Any')},
  warning: {label: 'Warning', ...nameControl('Any')},
  since: {label: 'From', ...timeControl('5m, 2h or a date')},
  until: {label: 'Before', ...timeControl('YYYY-MM-DD hh:mm')},
};

export const listParams = Object.fromEntries(Object.entries(fields).map(([name, {check}]) => [name, check]));

// Only a field that the user edits is trimmed, so a name from a link keeps a space that it really has.
function filterForm(params, filters) {
  const edited = {...params};
  const oninput = ({target}) => {
    edited[target.name] = fields[target.name].read(target.value.trim());
    target.setCustomValidity(edited[target.name] === undefined ? `Write ${timeForms}.` : '');
  };
  const onchange = ({target}) => {
    if (target.tagName === 'SELECT') target.form.requestSubmit();
  };
  const onsubmit = event => {
    event.preventDefault();
    goTo('/decisions', edited);
  };
  return h('form', {class: 'filters', role: 'search', oninput, onchange, onsubmit},
    Object.entries(fields).map(([name, {label, draw, check}]) =>
      h('label', {class: name},
        label, check === aTime && isDuration(params[name] ?? '') && ` ${time(filters[name])}`,
        draw({name, id: `filter-${name}`}, params[name]))),
    h('div', {class: 'actions'},
      h('button', {id: 'apply'}, 'Apply'),
      Object.keys(params).length > 0 && link('/decisions', {}, 'Clear')));
}

const noMatch = () => empty('No decision matches these filters. Names and codes must match exactly.');

function backwardsRange({since, until}) {
  const box = callout('bad', h('b', {}, 'From must be earlier than Before. '),
    `They are ${time(since)} and ${time(until)}. A duration counts back from now, so From takes the longer one.`);
  box.setAttribute('role', 'alert');
  return box;
}

export function listPage({root, params, signal, memory}) {
  // A duration counts back from when the page was first opened.
  const {since, until} = params;
  const filters = memory.filters ??= {...params, since: since && readTime(since), until: until && readTime(until)};
  const drawEmpty = Object.keys(params).length > 0 ? noMatch : welcome;
  const isBackwards = Date.parse(filters.since) >= Date.parse(filters.until);
  const {notes, list} = isBackwards ? {notes: backwardsRange(filters)} : feed(filters, {signal, memory, drawEmpty});
  fill(root,
    heading('Decisions', 'Newest first. The filters are in the URL, so you can share this view.'),
    filterForm(params, filters),
    notes,
    list);
}
