// A part of a page that is loaded again and again. It says so whenever what it shows is not current.
import {isTemporary, sleep} from '../lib/api.js';
import {now} from '../lib/clock.js';
import {fill, h} from '../lib/dom.js';
import {time} from '../lib/format.js';
import {isHeld, redraw} from '../lib/redraw.js';
import {errorBox} from './error.js';
import {empty, muted} from './parts.js';
import {retryDelay, staleNote, stateLabel} from './state.js';

// In milliseconds.
const patience = 4000; // how late a refresh may be before the page says so
const heldDelay = 250;
const maxBackoff = 30_000;

// After a slow load, the next one waits this many times as long, so that a busy server gets fewer calls.
const backoffFactor = 5;

// Calls load(signal) every interval milliseconds, and shows the content that it returns, as redraw does.
// isBehind says whether the last load found that the server has not stored everything.
// Keep a text field outside that content. It returns:
//   element: the content, below a note if it is not current.
//   state: a short label for the page's heading, such as "Live" or "Reconnecting".
//   loaded: a promise for the end of the first attempt.
//   reload(): drops any call in progress and loads at once, as after a change.
export function refreshing(load, {interval, signal, isBehind = () => false}) {
  const state = stateLabel();
  const note = h('div', {class: 'stack'});
  const body = h('div', {class: 'stack'}, empty('Loading…'));
  const {promise: loaded, resolve: onLoaded} = Promise.withResolvers();
  let loadedAt; // It is undefined while no content is shown.
  let lateTimer;
  let round;

  function showStale(label, cause) {
    state.set(label, 'broken');
    body.classList.toggle('stale', loadedAt !== undefined);
    redraw(note, staleNote(cause, loadedAt && `This is how it was at ${time(loadedAt)}.`));
  }

  function showPaused(text) {
    state.set(text);
    if (!state.element.isConnected) redraw(note, muted(text));
  }

  function expectWithin(milliseconds) {
    clearTimeout(lateTimer);
    lateTimer = setTimeout(() => showStale('Waiting', 'The server has not answered yet.'), milliseconds);
  }

  function show(content, at) {
    loadedAt = at;
    fill(note);
    body.classList.remove('stale');
    redraw(body, content);
  }

  // Returns the time to wait before the next attempt.
  async function attempt(roundSignal) {
    if (loadedAt !== undefined && isHeld(body)) {
      clearTimeout(lateTimer);
      if (!body.matches(':active')) showPaused('Paused while text is selected');
      return heldDelay;
    }
    try {
      const startedAt = performance.now();
      const content = await load(roundSignal);
      const delay = Math.max(interval, Math.min(maxBackoff, backoffFactor * (performance.now() - startedAt)));
      if (roundSignal.aborted || (loadedAt !== undefined && isHeld(body))) return heldDelay;
      show(content, now());
      state.set(...isBehind() ? ['Behind', 'broken'] : ['Live', 'live']);
      expectWithin(delay + patience);
      return delay;
    } catch (error) {
      if (roundSignal.aborted) return 0;
      clearTimeout(lateTimer);
      if (isTemporary(error)) {
        if (loadedAt === undefined) fill(body);
        showStale('Reconnecting', error.message);
        return retryDelay;
      }
      show(errorBox(error), undefined);
      state.set('');
      return Math.max(interval, retryDelay);
    }
  }

  async function reload() {
    round?.abort();
    round = new AbortController();
    const roundSignal = AbortSignal.any([signal, round.signal]);
    expectWithin(patience);
    while (!roundSignal.aborted) {
      const delay = await attempt(roundSignal);
      if (roundSignal.aborted) return;
      onLoaded();
      if (document.hidden) return;
      await sleep(delay, roundSignal);
    }
  }

  document.addEventListener('visibilitychange', () => document.hidden || reload(), {signal});
  signal.addEventListener('abort', () => clearTimeout(lateTimer));
  reload();
  return {element: h('div', {class: 'stack'}, note, body), state: state.element, loaded, reload};
}
