// Writes numbers, times and names for people.

const numberFormat = new Intl.NumberFormat('en');
const timeOptions = {hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23'};
const timeFormat = new Intl.DateTimeFormat(undefined, timeOptions);
const dateTimeFormat = new Intl.DateTimeFormat(undefined, {month: 'short', day: 'numeric', ...timeOptions});

export const number = value => numberFormat.format(value);
export const signed = value => (value > 0 ? `+${number(value)}` : `−${number(-value)}`);
export const count = (n, noun) => `${number(n)} ${noun}${Number(n) === 1 ? '' : 's'}`;
export const sum = values => values.reduce((total, value) => total + Number(value), 0);
export const max = values => values.reduce((largest, value) => Math.max(largest, value), 0);

// NAMESPACE/NAME, or only NAME if there is no namespace.
export const fullName = ({namespace, name}) => [namespace, name].filter(Boolean).join('/');

export const dateTime = value => dateTimeFormat.format(new Date(value));

// Like dateTime, but with no date for a time today.
export function time(value) {
  const date = new Date(value);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? timeFormat.format(date) : dateTime(date);
}

// Takes a protobuf Duration, such as "0.000042s".
export function duration(text) {
  const seconds = parseFloat(text ?? '0');
  if (seconds < 0.001) return `${Math.round(seconds * 1e6)} µs`;
  if (seconds < 1) return `${(seconds * 1e3).toFixed(1)} ms`;
  return `${number(Math.round(seconds * 10) / 10)} s`;
}

const isScalar = value => value === null || typeof value !== 'object';

// Writes JSON with each list or object of scalars on one line, so that a request fits in its editor.
export function json(value, indent = '') {
  if (isScalar(value)) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const [open, close] = isList ? ['[', ']'] : ['{', '}'];
  const inner = `${indent}  `;
  const parts = Object.entries(value).map(([key, item]) =>
    (isList ? json(item, inner) : `${JSON.stringify(key)}: ${json(item, inner)}`));
  if (Object.values(value).every(isScalar)) return open + parts.join(', ') + close;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}
