// A list of decisions that follows the stream. It stands still while the user reads it, and can load older decisions.
import {isTemporary, sleep} from '../lib/api.js';
import {now} from '../lib/clock.js';
import {fill, h} from '../lib/dom.js';
import {count, number, time} from '../lib/format.js';
import {loadListing, missingFrom, pageSize, withNewer, withOlder} from '../lib/listing.js';
import {readHistoryGaps} from '../lib/history.js';
import {redraw} from '../lib/redraw.js';
import {watch} from '../lib/watch.js';
import {errorBox} from './error.js';
import {beginningText, gaps, missedRecords} from './gaps.js';
import {holdReason, isScrolledInto} from './hold.js';
import {button} from './parts.js';
import {decisionTable} from './rows.js';
import {retryDelay, staleNote, stateLabel} from './state.js';

// drawEmpty draws what replaces an empty list.
// onChange gets the decisions that are shown, and the latest time at which they were known to be all.
// memory is the page's. It brings back the same rows when the user returns.
// It returns the notes for the top of the page, and the list.
export function feed(filters, {signal, memory, drawEmpty, onChange}) {
  const {since, until, ...watchFilters} = filters;
  const isLive = !until || Date.parse(until) > now();

  // shown is the listing on the screen, which was current at shownAt. losses is what gaps takes.
  const view = memory.feed ??= {shown: undefined, shownAt: undefined, paused: false, losses: {}, missed: 0};
  let latest; // the listing that follows the stream, also while another is shown
  let connected = false;
  let failure; // the error that ended the last connection
  let streamController;
  let drawn;

  const rows = decisionTable();
  const heldBecause = holdReason(rows.element, update, signal);
  const state = stateLabel();
  const notes = h('div', {class: 'stack'});
  const emptyArea = h('div', {class: 'stack'});
  const olderError = h('div', {class: 'stack'});
  const end = h('p', {class: 'end'});
  const total = h('span', {class: 'muted total'});
  const waitingText = h('span', {id: 'waiting'});
  const pauseButton = button('Pause', togglePause, {id: 'pause', hidden: !isLive});
  const olderButton = button('Load older', loadOlder, {id: 'older', class: 'more', hidden: true});
  const toolbar = h('div', {class: 'toolbar'}, state.element, total, waitingText, pauseButton);
  const panel = h('section', {class: 'card flush feed'}, toolbar, rows.element, olderError, olderButton, end);

  const waiting = () => (latest && view.shown ? missingFrom(view.shown, latest.decisions).length : 0);
  const isPaused = () => view.paused || waiting() > 0;

  function stateNow() {
    if (failure) return [isTemporary(failure) ? 'Reconnecting' : 'Error', 'broken'];
    if (!isLive) return [view.shown ? 'A fixed time range' : 'Loading'];
    if (isPaused()) return ['Paused'];
    if (!connected) return ['Connecting'];
    return view.losses.unwritten > 0 ? ['Behind', 'broken'] : ['Live', 'live'];
  }

  function drawState() {
    const n = waiting();
    const reason = !view.paused && heldBecause();
    state.set(...stateNow());
    fill(pauseButton, isPaused() ? 'Resume' : 'Pause');
    fill(waitingText, n > 0 && [
      number(n), n === latest.decisions.length && latest.olderQuery && ' or more',
      n === 1 ? ' new decision waits' : ' new decisions wait',
      reason && h('span', {class: 'reason'}, ` while ${reason}`),
    ]);
    const isRefused = failure && !isTemporary(failure);
    panel.hidden = Boolean(isRefused && !view.shown);
    const consequence = view.shown && `This is how it was at ${time(view.shownAt)}.`;
    redraw(notes,
      failure && (isRefused ? errorBox(failure) : staleNote(failure.message, consequence)),
      gaps(view.losses),
      view.missed > 0 && missedRecords(view.missed));
  }

  function drawListing() {
    const {decisions, olderQuery, start} = view.shown;
    rows.show(decisions);
    fill(end, !olderQuery && beginningText(start, since));
    if (drawn === view.shown) return;
    drawn = view.shown;
    olderButton.hidden = !olderQuery;
    fill(total, olderQuery ? 'The newest ' : '', count(decisions.length, 'decision'));
    fill(emptyArea, decisions.length === 0 && drawEmpty());
  }

  function update() {
    if (signal.aborted) return;
    if (latest && (!view.shown || !(view.paused || heldBecause()))) view.shown = latest;
    if (connected && waiting() === 0 && !(view.losses.unwritten > 0)) view.shownAt = now();
    if (view.shown) {
      view.shownAt ??= now();
      drawListing();
      onChange?.(view.shown.decisions, view.shownAt);
    }
    drawState();
  }

  function togglePause() {
    view.paused = !isPaused();
    if (!view.paused) {
      view.shown = latest ?? view.shown;
      fill(olderError);
      if (isScrolledInto(rows.element)) panel.scrollIntoView();
    }
    update();
  }

  async function loadOlder() {
    const from = view.shown;
    view.paused = true;
    update();
    try {
      const longer = await withOlder(from, signal);
      if (view.shown === from && view.paused) view.shown = longer;
      fill(olderError);
      update();
    } catch (error) {
      fill(olderError, errorBox(error));
    }
  }

  async function load(loadSignal) {
    [latest, view.losses] = await Promise.all([loadListing(filters, loadSignal), readHistoryGaps(loadSignal)]);
  }

  function connect() {
    streamController?.abort();
    connected = false;
    update();
    // A browser allows only six connections to a server, so a hidden tab has no stream.
    if (document.hidden) return;
    streamController = new AbortController();
    const streamSignal = AbortSignal.any([signal, streamController.signal]);
    watch(watchFilters, {
      maxBatch: pageSize,
      signal: streamSignal,
      // The list is loaded after the watch has started, so no decision is missed between the two.
      onOpen: () => load(streamSignal),
      onUpdate: ({decisions, missed, unwritten}) => {
        [connected, failure] = [true, undefined];
        latest = withNewer(latest, decisions, filters);
        view.missed += missed;
        view.losses.unwritten = unwritten;
        update();
      },
      onError: error => {
        [connected, failure] = [false, error];
        update();
        // Listing may work although the stream does not. If it fails too, the error is already shown.
        if (!view.shown && isTemporary(error)) loadListing(filters, streamSignal).then(showFirst, () => {});
      },
    });
  }

  function showFirst(listing) {
    view.shown ??= listing;
    update();
  }

  async function loadFixedRange() {
    update();
    const isUnfinished = () => (failure ? isTemporary(failure) : !view.shown || view.losses.unwritten > 0);
    while (isUnfinished() && !signal.aborted) {
      failure = await load(signal).catch(error => error);
      update();
      if (isUnfinished()) await sleep(retryDelay, signal);
    }
  }

  // A user who leaves from a row, or from far down, wants the same rows on coming back.
  rows.element.addEventListener('click', ({target, ctrlKey, metaKey, shiftKey}) => {
    const leaves = target.closest('a') && target.closest('a').href !== location.href;
    if (leaves && !ctrlKey && !metaKey && !shiftKey) view.paused = true;
  });
  signal.addEventListener('abort', () => {
    view.paused ||= isScrolledInto(rows.element);
  });

  if (isLive) {
    connect();
    document.addEventListener('visibilitychange', connect, {signal});
  } else {
    loadFixedRange();
  }
  return {notes, list: [panel, emptyArea]};
}
