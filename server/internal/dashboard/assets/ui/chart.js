// A stacked chart over time. Only the plot is stretched, so labels keep their size on any screen.
import {h, svg} from '../lib/dom.js';
import {dateTime, most, number, sum, time} from '../lib/format.js';
import {disclosure, legend, table} from './parts.js';

const size = 1000;

// The top of the axis: round, and even so that the middle line is a whole number.
function axisTop(largest) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(largest || 1)) - 1);
  return Math.max(1, Math.ceil(largest / unit)) * unit;
}

// series: [{name, className}]. columns: [{from, to, values, href}], oldest first, times in
// milliseconds, a value for each series. gap: the share of a column left blank.
export function stackedChart({label, series, columns, gap = 0}) {
  const start = columns[0].from;
  const span = Math.max(1, columns.at(-1).to - start);
  const peak = most(columns.map(column => sum(column.values)));
  const top = axisTop(peak);

  const drawColumn = ({from, to, values, href}) => {
    const x = ((from - start) / span) * size;
    const width = ((to - from) / span) * size;
    let y = size;
    // The table below gives the keyboard the same links.
    return svg('a', {href, tabindex: -1},
      svg('title', {}, [dateTime(from), ...series.map((s, i) => `${s.name}: ${number(values[i])}`)].join('\n')),
      svg('rect', {class: 'hover', x, width, y: 0, height: size}),
      values.map((value, i) => {
        const height = (value / top) * size;
        y -= height;
        return value > 0 && svg('rect', {class: series[i].className, x: x + (width * gap) / 2, width: width * (1 - gap), y, height});
      }));
  };

  const description = `${label}, from ${dateTime(start)} to ${dateTime(start + span)}. The highest total is ${number(peak)}.`;
  return [
    legend(series.map(s => [s.className, s.name])),
    h('div', {class: 'chart'},
      h('div', {class: 'y', 'aria-hidden': 'true'}, [top, top / 2, 0].map(value => h('span', {}, number(value)))),
      svg('svg', {viewBox: `0 0 ${size} ${size}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': description},
        [0, size / 2, size].map(y => svg('line', {x1: 0, x2: size, y1: y, y2: y})),
        columns.map(drawColumn)),
      h('div', {class: 'x', 'aria-hidden': 'true'}, [0, 0.25, 0.5, 0.75, 1].map(share => h('span', {}, time(start + span * share))))),
    disclosure('Show as a table', () => table(label, ['Time', ...series.map(s => s.name)], columns.toReversed(),
      column => [h('a', {href: column.href}, dateTime(column.from)), ...column.values.map(number)])),
  ];
}

// Whether repainting a region would close its table or take the keyboard away.
export const inUse = element => element.querySelector('details[open], :focus-visible') !== null;
