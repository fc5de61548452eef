// Plans manifests that are pasted or dropped. It knows whether the plan on show is current, and says so if not.
import {newView} from '../draw/plan/matrix.js';
import {sleep} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {button, heading} from '../ui/parts.js';
import {hangUp} from './plan/calls.js';
import {drafts} from './plan/drafts.js';
import {inputCard} from './plan/input.js';
import {planResult} from './plan/result.js';

// Clicks on clusters that come quicker than this give one plan.
const settleMilliseconds = 250;

// A draft replaces these values and never changes them, so they are cheap to compare.
const inputOf = ({text, sources, without}) => ({text, sources, without});
const isCurrent = input => input !== undefined && input.text === drafts.current.text &&
  input.sources === drafts.current.sources && String(input.without) === String(drafts.current.without);

// Keeps the keyboard focus on the same cluster or field, and the table where it was scrolled to.
function replaceResult(result, content) {
  const label = result.contains(document.activeElement) && document.activeElement.ariaLabel;
  const {scrollLeft, scrollTop} = result.querySelector('.grid') ?? {};
  const topOfTable = () => result.querySelector('.grid')?.getBoundingClientRect().top;
  const top = topOfTable();
  fill(result, content);
  result.querySelector('.grid')?.scrollTo(scrollLeft, scrollTop);
  if (!label) return;
  result.querySelector(`[aria-label="${CSS.escape(label)}"]`)?.focus({preventScroll: true});
  scrollBy(0, topOfTable() - top || 0);
}

export function planPage({root, signal}) {
  const status = h('div', {id: 'plan-status', role: 'status'});
  const announcement = h('div', {class: 'announcement', role: 'status'});
  const result = h('div', {id: 'plan', class: 'stack'});
  let view = newView();
  // Each is {draft, input, controller}: the plan that is on show, and the one that is being made.
  let shown;
  let running;
  let readings = 0;

  function drawStatus() {
    const hasPlan = result.querySelector('.verdict') !== null;
    const isBusy = running !== undefined || readings > 0;
    const isOld = hasPlan && (isBusy || !isCurrent(shown.input));
    const oldNote = isOld && ' The plan on this page is out of date.';
    result.classList.toggle('outdated', isOld);
    result.ariaBusy = isBusy;
    if (readings > 0) fill(status, h('span', {class: 'busy'}, 'Reading the files…', oldNote));
    else if (running) fill(status, h('span', {class: 'busy'}, 'Planning…', oldNote), button('Cancel', cancel));
    else fill(status, isOld && [h('span', {}, 'The input has changed.', oldNote), button('Plan again', () => plan())]);
  }

  function stop() {
    running?.controller.abort();
    running = undefined;
  }

  function cancel() {
    stop();
    hangUp();
    drawStatus();
  }

  async function plan(delay = 0) {
    if (signal.aborted || isCurrent(running?.input)) return;
    stop();
    const draft = drafts.current;
    const run = {draft, input: inputOf(draft), controller: new AbortController()};
    const runSignal = AbortSignal.any([signal, run.controller.signal]);
    running = run;
    if (draft.isEmpty || draft !== shown?.draft) view = newView();
    fill(announcement);
    if (!result.querySelector('.verdict')) fill(result); // An old error must not look like the new answer.
    drawStatus();
    if (delay > 0) await sleep(delay, runSignal);
    const drawing = {view, onToggle, textarea: input.textarea, signal: runSignal};
    const {content, without} = await planResult(run.input, runSignal, drawing);
    if (runSignal.aborted) return;
    shown?.controller.abort();
    draft.without = without;
    shown = {...run, input: {...run.input, without}};
    running = undefined;
    replaceResult(result, content);
    fill(announcement, result.querySelector('.verdict h2')?.textContent);
    drawStatus();
  }

  function onToggle(cluster) {
    const draft = drafts.current;
    const others = draft.without.filter(name => name !== cluster);
    draft.without = others.length < draft.without.length ? others : [...others, cluster];
    plan(settleMilliseconds);
  }

  function whileReading(promise) {
    readings++;
    drawStatus();
    return promise.finally(() => {
      readings--;
      drawStatus();
    });
  }

  const input = inputCard({onEdit: drawStatus, onPlan: () => plan(), whileReading, signal});
  const subtitle = 'See where workloads would run before anything is applied.';
  fill(root, heading('Plan', subtitle), input.element, status, announcement, result);
  return plan();
}
