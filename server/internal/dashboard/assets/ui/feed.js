// A list of decisions that follows the stream. The user can pause it, and load older decisions.
import {get, isHistoryOff} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {count} from '../lib/format.js';
import {watch} from '../lib/watch.js';
import {errorBox} from './error.js';
import {missedRecords} from './gaps.js';
import {button} from './parts.js';
import {decisionTable} from './rows.js';

const pageSize = 100;

// Joins lists of decisions, newest first and with no duplicates.
function merge(...lists) {
  const byId = new Map(lists.flat().map(d => [d.id, d]));
  return [...byId.values()].sort((a, b) => (a.id < b.id ? 1 : -1));
}

// drawEmpty draws what replaces an empty list. onChange gets the decisions that are shown.
export function feed(filters, {signal, drawEmpty, onChange}) {
  const {since, until, ...watchFilters} = filters;
  const isLive = !until;
  const rows = decisionTable();
  const errorArea = h('div', {class: 'stack'});
  const missedArea = h('div', {class: 'stack'});
  const emptyArea = h('div', {class: 'stack'});
  const state = h('span', {class: 'state', role: 'status'});
  const total = h('span', {class: 'muted'});
  const pauseButton = button('Pause', () => (paused ? resume() : pause()), {id: 'pause', hidden: !isLive});
  const olderButton = button('Load older', loadOlder, {id: 'older', class: 'more', hidden: true});
  const toolbar = h('div', {class: 'toolbar'}, state, total, pauseButton);
  const panel = h('section', {class: 'card flush'}, toolbar, rows.element, olderButton);

  let decisions = [];
  let olderQuery; // It is undefined if no older decision exists.
  let streamController;
  let paused = false;
  let missed = 0;

  function setState(text, className = '') {
    fill(state, text);
    state.className = `state ${className}`;
  }

  function show(list) {
    decisions = list;
    rows.show(list);
    olderButton.hidden = !olderQuery;
    fill(total, olderQuery ? 'The newest ' : '', count(list.length, 'decision'));
    fill(emptyArea, list.length === 0 && drawEmpty());
    onChange?.(list);
  }

  function showError(error) {
    if (signal.aborted) return;
    fill(errorArea, errorBox(error));
    panel.hidden = isHistoryOff(error);
  }

  async function loadPage(params, loadSignal) {
    const page = await get('/v1/decisions', {...params, pageSize}, loadSignal);
    olderQuery = page.nextPageToken ? {...params, pageToken: page.nextPageToken} : undefined;
    fill(errorArea);
    panel.hidden = false;
    return page.decisions;
  }

  async function loadOlder() {
    if (isLive) pause();
    try {
      show(merge(decisions, await loadPage(olderQuery, signal)));
    } catch (error) {
      showError(error);
    }
  }

  function addBatch(batch) {
    const inRange = batch.filter(d => !since || new Date(d.time) >= new Date(since));
    const newest = merge(decisions, inRange).slice(0, pageSize);
    if (newest.length === pageSize) {
      // The page token would skip the rows that were just removed. So ask by time, with an overlap that merge removes.
      olderQuery = {...filters, until: new Date(Date.parse(newest.at(-1).time) + 1).toISOString()};
    }
    show(newest);
  }

  function pause() {
    paused = true;
    streamController.abort();
    fill(pauseButton, 'Resume');
    setState('Paused');
  }

  function resume() {
    paused = false;
    streamController?.abort();
    streamController = new AbortController();
    const streamSignal = AbortSignal.any([signal, streamController.signal]);
    fill(pauseButton, 'Pause');
    setState('Connecting');
    watch(watchFilters, {
      maxBatch: pageSize,
      signal: streamSignal,
      // The list is loaded after the watch has started, so no decision is missed between the two.
      onOpen: async () => {
        show(await loadPage(filters, streamSignal));
        setState('Live', 'live');
      },
      onBatch: addBatch,
      onMissed: more => {
        missed += more;
        fill(missedArea, missedRecords(missed));
      },
      onError: error => {
        setState('Reconnecting', 'broken');
        showError(error);
        // Listing may work although the stream does not. If it fails too, the error is already shown.
        if (decisions.length === 0 && !isHistoryOff(error)) loadPage(filters, streamSignal).then(show, () => {});
      },
    });
  }

  if (isLive) {
    resume();
    // The rows must not move while one of them has the keyboard focus.
    rows.element.addEventListener('focusin', ({target}) => {
      if (target.matches(':focus-visible')) pause();
    });
    // A browser allows only six connections to a server, so a hidden tab closes its stream.
    document.addEventListener('visibilitychange', () => {
      if (document.hidden) streamController.abort();
      else if (!paused) resume();
    }, {signal});
  } else {
    setState('A fixed time range');
    loadPage(filters, signal).then(show, showError);
  }
  return [errorArea, missedArea, panel, emptyArea];
}
