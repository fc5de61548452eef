// Writes numbers and times for people.

const numbers = new Intl.NumberFormat('en');
const timeOfDay = {hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23'};
const clock = new Intl.DateTimeFormat(undefined, timeOfDay);
const calendar = new Intl.DateTimeFormat(undefined, {month: 'short', day: 'numeric', ...timeOfDay});

export const number = value => numbers.format(value);
export const signed = value => (value > 0 ? `+${number(value)}` : `−${number(-value)}`);
export const count = (n, noun) => `${number(n)} ${noun}${Number(n) === 1 ? '' : 's'}`;
export const sum = values => values.reduce((total, value) => total + Number(value), 0);
export const most = values => values.reduce((largest, value) => Math.max(largest, value), 0);

export const dateTime = value => calendar.format(new Date(value));

// Leaves out today's date.
export function time(value) {
  const date = new Date(value);
  return (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date);
}

// Takes a protobuf Duration, such as "0.000042s".
export function duration(text) {
  const seconds = parseFloat(text ?? '0');
  if (seconds < 0.001) return `${Math.round(seconds * 1e6)} µs`;
  if (seconds < 1) return `${(seconds * 1e3).toFixed(1)} ms`;
  return `${number(Math.round(seconds * 10) / 10)} s`;
}

// Writes JSON with each list or object of plain values on one line, so a request fits its editor.
export function json(value, indent = '') {
  if (value === null || typeof value !== 'object') return JSON.stringify(value);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const inner = `${indent}  `;
  const parts = Object.entries(value).map(([key, item]) => (open === '{' ? `${JSON.stringify(key)}: ` : '') + json(item, inner));
  if (Object.values(value).every(item => item === null || typeof item !== 'object')) return open + parts.join(', ') + close;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}
