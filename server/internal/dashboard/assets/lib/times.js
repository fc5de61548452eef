// Compares times, and reads those that people type.
import {now} from './clock.js';

export const timeForms = 'a duration before now, such as 5m or 1h30m, or a time, such as 2026-03-01 14:30';

const unitLengths = {ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000};
const durationPart = /(\d+(?:\.\d+)?) *(ms|min|[smhd]) */g;
// A URL turns the plus sign of a zone into a space.
const timePattern = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)?(Z|[+ -]\d\d:\d\d)?)?$/i;

export const isoTime = milliseconds => new Date(milliseconds).toISOString();

// Compares two of the server's times to the nanosecond, which a Date cannot.
const sortable = time => time.replace(/(?:\.(\d+))?Z$/, (_, fraction = '') => fraction.padEnd(9, '0'));
export const isBefore = (a, b) => Boolean(a && b) && sortable(a) < sortable(b);

export const recentHours = 24;
export const recentSince = () => isoTime(now() - recentHours * 3_600_000);
export const isRecent = ({time}) => isBefore(recentSince(), time);

export const isDuration = text => text.trim() !== '' && text.replace(durationPart, '').trim() === '';

// Returns the time as the API takes it, or undefined if the text is not one. A time with no zone is local.
export function readTime(text) {
  if (isDuration(text)) {
    const length = [...text.matchAll(durationPart)].reduce((total, [, n, unit]) => total + n * unitLengths[unit], 0);
    return isoTime(Math.max(0, now() - length));
  }
  const [, date, minutes = '00:00', seconds = ':00', zone = ''] = text.trim().match(timePattern) ?? [];
  const whole = `${date}T${minutes}${seconds}${zone.replace(' ', '+')}`.toUpperCase();
  // Date reads 30 February as a day in March.
  if (!date || Number.isNaN(Date.parse(whole)) || !isoTime(Date.parse(date)).startsWith(date)) return undefined;
  return zone ? whole : isoTime(Date.parse(whole));
}

// Writes a time in the browser's zone, in a form that readTime takes.
export function localTime(value) {
  const date = new Date(value);
  return isoTime(date - date.getTimezoneOffset() * 60_000).slice(0, 'YYYY-MM-DD hh:mm:ss'.length).replace('T', ' ');
}
