// A list of decisions that follows the stream, can be paused, and pages back in time.
import {get} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {count} from '../lib/format.js';
import {watch} from '../lib/watch.js';
import {failure} from './failure.js';
import {button} from './parts.js';
import {decisionTable} from './rows.js';

const pageSize = 100;

const newestFirst = (...lists) =>
  [...new Map(lists.flat().map(d => [d.id, d])).values()].sort((a, b) => (a.id < b.id ? 1 : -1));

// whenEmpty draws what stands in for an empty list. onChange is given the decisions on show.
export function feed(filters, {signal, whenEmpty, onChange}) {
  const {since, until, ...watched} = filters;
  const rows = decisionTable();
  const problem = h('div', {class: 'stack'});
  const placeholder = h('div', {class: 'stack'});
  const state = h('span', {class: 'state', role: 'status'});
  const total = h('span', {class: 'muted'});
  const toggle = button('Pause', () => (paused ? resume() : pause()), {id: 'pause', hidden: Boolean(until)});
  const older = button('Load older', loadOlder, {id: 'older', class: 'more', hidden: true});
  const panel = h('section', {class: 'card flush'}, h('div', {class: 'toolbar'}, state, total, toggle), rows.element, older);

  let decisions = [];
  let nextPage; // The query for what is older than the list, if anything is.
  let stream;
  let paused = false;

  function setState(text, tone = '') {
    fill(state, text).className = `state ${tone}`;
  }

  function show(list) {
    decisions = list;
    rows.show(list);
    older.hidden = !nextPage;
    fill(total, nextPage ? 'The newest ' : '', count(list.length, 'decision'));
    fill(placeholder, list.length === 0 && whenEmpty());
    onChange?.(list);
  }

  function report(error) {
    if (signal.aborted) return;
    fill(problem, failure(error));
    panel.hidden = error.historyOff === true;
  }

  async function load(params, within) {
    const page = await get('/v1/decisions', {...params, pageSize}, within);
    nextPage = page.nextPageToken ? {...params, pageToken: page.nextPageToken} : undefined;
    fill(problem);
    panel.hidden = false;
    return page.decisions;
  }

  async function loadOlder() {
    pause();
    try {
      show(newestFirst(decisions, await load(nextPage, signal)));
    } catch (error) {
      report(error);
    }
  }

  function add(batch) {
    const merged = newestFirst(decisions, batch.filter(d => !since || new Date(d.time) >= new Date(since)));
    if (merged.length >= pageSize) {
      // The page token now lies beyond rows that were let go. Go by time, with an overlap that merging removes.
      merged.length = pageSize;
      nextPage = {...filters, until: new Date(Date.parse(merged.at(-1).time) + 1).toISOString()};
    }
    show(merged);
  }

  function pause() {
    if (until) return;
    paused = true;
    stream?.abort();
    fill(toggle, 'Resume');
    setState('Paused');
  }

  function resume() {
    paused = false;
    stream?.abort();
    stream = new AbortController();
    const within = AbortSignal.any([signal, stream.signal]);
    fill(toggle, 'Pause');
    setState('Connecting');
    watch(watched, {
      keep: pageSize,
      signal: within,
      // Listing once the watch has begun leaves no gap between the two.
      onOpen: async () => {
        show(await load(filters, within));
        setState('Live', 'live');
      },
      onBatch: add,
      onBreak: error => {
        setState('Reconnecting', 'broken');
        report(error);
        // The record may be readable although the stream is not.
        if (decisions.length === 0 && !error.historyOff) load(filters, within).then(show, () => {});
      },
    });
  }

  if (until) {
    setState('A fixed span of time');
    load(filters, signal).then(show, report);
  } else {
    resume();
    // Rows must not slide away from under the keyboard.
    rows.element.addEventListener('focusin', event => event.target.matches(':focus-visible') && pause());
    // Browsers allow a server six connections, so tabs out of sight give theirs up.
    document.addEventListener('visibilitychange', () => {
      if (document.hidden) stream.abort();
      else if (!paused) resume();
    }, {signal});
  }
  return [problem, panel, placeholder];
}
