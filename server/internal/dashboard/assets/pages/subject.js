// One subject's timeline.
import {drawTimelines, kinds} from '../draw/kinds.js';
import {workloadNotes} from '../draw/workload.js';
import {fill, h} from '../lib/dom.js';
import {oneOf, requiredName} from '../lib/params.js';
import {isHeld, redraw} from '../lib/redraw.js';
import {href} from '../lib/route.js';
import {feed} from '../ui/feed.js';
import {empty, heading, link, outcomes, segments} from '../ui/parts.js';
import {whereNow} from '../ui/where.js';

export const subjectParams = {subject: requiredName, kind: oneOf([...kinds.keys()]), outcome: oneOf(outcomes)};

export async function subjectPage({root, params, signal, memory}) {
  const {subject, kind, outcome} = params;
  const charts = h('div', {class: 'stack'});
  const pausedNote = h('p', {class: 'muted', hidden: true}, 'The chart is paused while text is selected.');
  // A chart with the changes left out would show answers that no longer held.
  const hasChanges = !outcome || outcome === 'changed';
  const elsewhere = h('div', {id: 'elsewhere', class: 'stack'});
  let shown; // the decisions in the list, and the time until which they are all
  let state;

  function drawCharts() {
    pausedNote.hidden = !isHeld(charts) || charts.matches(':active');
    if (shown && hasChanges && !isHeld(charts)) redraw(charts, drawTimelines(shown.decisions, shown.end, state));
  }

  const {notes, list} = feed(params, {
    signal,
    memory,
    drawEmpty: () => empty('No matching decision is recorded under this subject.'),
    onChange: (decisions, end) => {
      shown = {decisions, end};
      drawCharts();
    },
  });
  const where = whereNow(subject, signal, read => {
    state = read;
    redraw(elsewhere, workloadNotes(subject, state, outcome));
    drawCharts();
  });
  const subtitle = kind
    ? [`This subject’s ${kind} decisions, over time. `, link('/subject', {subject, outcome}, 'Show every kind')]
    : 'What was decided for this subject, over time.';
  const choice = (text, wanted) => [text, href('/subject', {subject, kind, outcome: wanted}), outcome === wanted];
  fill(root,
    heading(subject, subtitle, segments('Decisions shown', [
      choice('Everything', undefined),
      choice('Only changes', 'changed'),
      ...hasChanges ? [] : [choice(`Only ${outcome}`, outcome)],
    ])),
    notes,
    where.element,
    charts,
    pausedNote,
    elsewhere,
    list);
  await where.loaded;
}
