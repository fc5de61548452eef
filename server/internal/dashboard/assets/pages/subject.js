// One subject's timeline.
import {drawTimelines} from '../draw/kinds.js';
import {fill, h, isInUse} from '../lib/dom.js';
import {href, pick} from '../lib/route.js';
import {feed} from '../ui/feed.js';
import {fetchGaps} from '../ui/gaps.js';
import {empty, heading, segments} from '../ui/parts.js';
import {whereNow} from '../ui/where.js';

export function subjectPage({root, params, signal}) {
  const {subject, outcome} = params;
  if (!subject) throw new Error('The URL names no subject.');
  const charts = h('div', {class: 'stack'});
  fill(root,
    heading(subject, 'What was decided for this subject, over time.', segments('Decisions shown', [
      ['Everything', href('/subject', {subject}), !outcome],
      ['Only changes', href('/subject', {subject, outcome: 'changed'}), outcome === 'changed'],
    ])),
    fetchGaps(signal),
    whereNow(subject, signal),
    charts,
    feed(pick(params, ['subject', 'outcome']), {
      signal,
      drawEmpty: () => empty('No matching decision is recorded for this subject.'),
      onChange: decisions => {
        if (!isInUse(charts)) fill(charts, drawTimelines(decisions));
      },
    }));
}
