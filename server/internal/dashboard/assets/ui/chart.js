// A stacked chart over time. Only the plot is stretched, so the labels keep their size on any screen.
import {h, svg} from '../lib/dom.js';
import {dateTime, max, number, sum, time} from '../lib/format.js';
import {disclosure, legend, table} from './parts.js';

// The width and the height of the plot, in its own units.
const size = 1000;

// The top of the axis is a round number. It is also even, so that the middle line is a whole number.
function axisTop(peak) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(peak || 1)) - 1);
  return Math.max(1, Math.ceil(peak / unit)) * unit;
}

function drawColumn({from, to, values, href}, {series, gap, start, span, top}) {
  const x = ((from - start) / span) * size;
  const width = ((to - from) / span) * size;
  const bars = [];
  let y = size;
  for (const [i, value] of values.entries()) {
    const height = (value / top) * size;
    y -= height;
    const box = {x: x + (width * gap) / 2, width: width * (1 - gap), y, height};
    if (value > 0) bars.push(svg('rect', {class: series[i].className, ...box}));
  }
  const tooltip = [dateTime(from), ...series.map(({name}, i) => `${name}: ${number(values[i])}`)].join('\n');
  // The keyboard skips this link, because the table has the same one.
  return svg('a', {href, tabindex: -1},
    svg('title', {}, tooltip),
    svg('rect', {class: 'hover', x, width, y: 0, height: size}),
    bars);
}

const axis = (className, labels) =>
  h('div', {class: className, 'aria-hidden': 'true'}, labels.map(label => h('span', {}, label)));

const asTable = (label, series, columns) =>
  table(label, ['Time', ...series.map(({name}) => name)], columns.toReversed(), ({from, values, href}) =>
    [h('a', {href}, dateTime(from)), ...values.map(number)]);

// series is [{name, className}].
// columns is [{from, to, values, href}], oldest first, with times in milliseconds and a value for each series.
// gap is the fraction of each column that is left blank.
export function stackedChart({label, series, columns, gap = 0}) {
  const start = columns[0].from;
  const span = Math.max(1, columns.at(-1).to - start);
  const peak = max(columns.map(column => sum(column.values)));
  const top = axisTop(peak);
  const range = `from ${dateTime(start)} to ${dateTime(start + span)}`;
  const description = `${label}, ${range}. The highest total is ${number(peak)}.`;
  return [
    legend(series.map(({name, className}) => [className, name])),
    h('div', {class: 'chart'},
      axis('y', [top, top / 2, 0].map(number)),
      svg('svg', {viewBox: `0 0 ${size} ${size}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': description},
        [0, size / 2, size].map(y => svg('line', {x1: 0, x2: size, y1: y, y2: y})),
        columns.map(column => drawColumn(column, {series, gap, start, span, top}))),
      axis('x', [0, 0.25, 0.5, 0.75, 1].map(fraction => time(start + span * fraction)))),
    disclosure('Show as a table', () => asTable(label, series, columns)),
  ];
}
