// A stacked chart over time. Only the plot is stretched, so the labels keep their size on any screen.
import {h, svg} from '../lib/dom.js';
import {dateTime, isToday, max, number, sum, time} from '../lib/format.js';
import {disclosure, legend, table} from './parts.js';

// The width and the height of the plot, in its own units.
const size = 1000;
const minColumnWidth = 4;

// The top of the axis is a round number. It is also even, so that the middle line is a whole number.
function axisTop(peak) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(peak || 1)) - 1);
  return Math.max(1, Math.ceil(peak / unit)) * unit;
}

// Writes a column's value. Before knownFrom, decisions may be missing.
function valueText(value, from, knownFrom) {
  if (!(from < knownFrom)) return number(value);
  return value > 0 ? `${number(value)} or more` : 'unknown';
}

function drawColumn({from, to, values, href}, {series, gap, start, span, top, knownFrom}) {
  // The newest answer must be visible, although it has held for only a moment.
  const x = Math.min(((from - start) / span) * size, size - minColumnWidth);
  const width = Math.max(0, ((to - start) / span) * size - x);
  const bars = [];
  let y = size;
  for (const [i, value] of values.entries()) {
    const height = (value / top) * size;
    y -= height;
    const box = {x: x + (width * gap) / 2, width: width * (1 - gap), y, height};
    if (value > 0) bars.push(svg('rect', {class: series[i].className, ...box}));
  }
  const lines = series.map(({name}, i) => `${name}: ${valueText(values[i], from, knownFrom)}`);
  // The keyboard skips this link, because the table has the same one.
  return svg('a', {href, tabindex: -1},
    svg('title', {}, [dateTime(from), ...lines].join('\n')),
    svg('rect', {class: 'hover', x, width, y: 0, height: size}),
    bars);
}

// A chart of a few seconds would repeat a time. Such a label keeps its room, so that the others stay in place.
const axis = (className, labels) =>
  h('div', {class: className, 'aria-hidden': 'true'},
    labels.map((label, i) => h('span', {class: label === labels[i - 1] ? 'repeated' : undefined}, label)));

const asTable = (label, series, columns, knownFrom) =>
  table(label, ['Time', ...series.map(({name}) => name)], columns.toReversed(), ({from, values, href}) =>
    [h('a', {href}, dateTime(from)), ...values.map(value => valueText(value, from, knownFrom))]);

// series is [{name, className}].
// columns is [{from, to, values, href}], oldest first, with times in milliseconds and a value for each series.
// gap is the fraction of each column that is left blank.
// knownFrom, if it is set, is a time in the chart before which the values may be too low.
// unknownUntil, if it is set, is the chart's end. The time between the last column and it is hatched.
export function stackedChart({label, series, columns, gap = 0, knownFrom, unknownUntil}) {
  const start = columns[0].from;
  const span = Math.max(1, (unknownUntil ?? columns.at(-1).to) - start);
  const peak = max(columns.map(column => sum(column.values)));
  const top = axisTop(peak);
  const range = `from ${dateTime(start)} to ${dateTime(start + span)}`;
  const unknown = unknownUntil
    ? `unknown after ${time(columns.at(-1).from)}`
    : knownFrom && `unknown before ${time(knownFrom)}`;
  const description = `${label}, ${range}${unknown ? `, ${unknown}` : ''}. The highest total is ${number(peak)}.`;
  const unknownTime = unknownUntil ? unknownUntil - columns.at(-1).to : knownFrom - start;
  const hatch = {class: unknownUntil ? 'unknown after' : 'unknown', width: `${Math.min(1, unknownTime / span) * 100}%`};
  const plot = {width: '100%', viewBox: `0 0 ${size} ${size}`, preserveAspectRatio: 'none'};
  return [
    legend([...series.map(({name, className}) => [className, name]), ...unknown ? [['unknown', unknown]] : []]),
    h('div', {class: 'chart'},
      axis('y', [top, top / 2, 0].map(number)),
      unknown && svg('svg', {...hatch, 'aria-hidden': 'true'}),
      svg('svg', {...plot, class: 'plot', role: 'img', 'aria-label': description},
        [0, size / 2, size].map(y => svg('line', {x1: 0, x2: size, y1: y, y2: y})),
        columns.map(column => drawColumn(column, {series, gap, start, span, top, knownFrom}))),
      axis(isToday(start) ? 'x' : 'x dated', [0, 0.25, 0.5, 0.75, 1].map(fraction => time(start + span * fraction)))),
    disclosure('Show as a table', () => asTable(label, series, columns, knownFrom)),
  ];
}
