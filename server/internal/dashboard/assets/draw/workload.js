// Leads from a workload's subject to its schedule's.
import {h} from '../lib/dom.js';
import {callout, link} from '../ui/parts.js';

// A workload has no records of its own. They are under its schedule's subject.
export function workloadNotes(subject, {rows, waiting}, outcome) {
  const schedules = new Set([...rows, ...waiting].map(answer => answer.decisionSubject));
  return [...schedules].filter(schedule => schedule !== subject).map(schedule =>
    callout('plain', 'This is a workload of the schedule ', h('b', {}, schedule), '. Its decisions have that subject. ',
      link('/subject', {subject: schedule, kind: 'schedule', outcome}, 'Show the schedule’s decisions')));
}
