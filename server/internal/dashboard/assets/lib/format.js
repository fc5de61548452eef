// Writes numbers, times and names for people.
import {now} from './clock.js';

const numberFormat = new Intl.NumberFormat('en');
const timeOptions = {hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23'};
const timeFormat = new Intl.DateTimeFormat(undefined, timeOptions);
const dateOptions = {month: 'short', day: 'numeric', ...timeOptions};
const dateTimeFormat = new Intl.DateTimeFormat(undefined, dateOptions);
const yearFormat = new Intl.DateTimeFormat(undefined, {year: 'numeric', ...dateOptions});

export const number = value => numberFormat.format(value);
export const signed = value => (value > 0 ? `+${number(value)}` : `−${number(-value)}`);
export const count = (n, noun) => `${number(n)} ${noun}${Number(n) === 1 ? '' : 's'}`;
export const sum = values => values.reduce((total, value) => total + Number(value), 0);
export const max = values => values.reduce((largest, value) => Math.max(largest, value), 0);

// NAMESPACE/NAME, or only NAME if there is no namespace.
export const fullName = ({namespace, name}) => [namespace, name].filter(Boolean).join('/');

// It has the year unless that is this year.
export function dateTime(value) {
  const date = new Date(value);
  return (date.getFullYear() === new Date(now()).getFullYear() ? dateTimeFormat : yearFormat).format(date);
}

export const isToday = value => new Date(value).toDateString() === new Date(now()).toDateString();

// Like dateTime, but with no date for a time today.
export const time = value => (isToday(value) ? timeFormat.format(new Date(value)) : dateTime(value));

// Each unit's name and its length in seconds.
const units = [['d', 86_400], ['h', 3600], ['min', 60], ['s', 1]];

// Splits whole seconds into texts such as "1 h" and "30 min", largest first.
const unitsOf = seconds => units.flatMap(([name, length], i) => {
  const amount = Math.floor((i === 0 ? seconds : seconds % units[i - 1][1]) / length);
  return amount > 0 ? `${number(amount)} ${name}` : [];
});

// Takes a protobuf Duration, such as "5400s", or a number of seconds. Gives "42 µs", "1.5 s" or "1 h 30 min".
export function duration(value) {
  const seconds = parseFloat(value ?? '0');
  if (seconds < 0) return `−${duration(-seconds)}`;
  if (seconds === 0) return '0 s';
  if (seconds < 0.0009995) return `${Math.round(seconds * 1e6)} µs`;
  if (seconds < 0.99995) return `${Math.round(seconds * 1e4) / 10} ms`;
  if (seconds < 59.95) return `${Math.round(seconds * 10) / 10} s`;
  return unitsOf(Math.round(seconds)).join(' ');
}

// Gives "just now", "40 s ago" or "3 h ago", by the server's clock.
export function ago(value) {
  const seconds = Math.floor((now() - new Date(value)) / 1000);
  return seconds < 5 ? 'just now' : `${unitsOf(seconds)[0]} ago`;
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
