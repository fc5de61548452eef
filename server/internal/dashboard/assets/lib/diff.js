// Compares two JSON texts, field by field.
//
// JSON.parse rounds numbers of 2^53 and above. So each number is read as a string that starts with the tag "n",
// and each real string or key gets the tag "s".
import {escapeInvisible} from './text.js';

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const addTag = token => (token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`);
const parseTagged = text => JSON.parse(text.replace(stringOrNumber, addTag));

export const isObject = value => typeof value === 'object' && value !== null && !Array.isArray(value);

function printTagged(value) {
  if (typeof value === 'string') return value[0] === 'n' ? value.slice(1) : JSON.stringify(value.slice(1));
  if (Array.isArray(value)) return `[${value.map(printTagged).join(', ')}]`;
  if (!isObject(value)) return String(value);
  const members = Object.entries(value).map(([key, member]) => `${printTagged(key)}: ${printTagged(member)}`);
  return `{${members.join(', ')}}`;
}

// A tagged key as one part of a JSON Pointer.
const pointerToken = key => key.slice(1).replaceAll('~', '~0').replaceAll('/', '~1');

// Returns lines such as "- /spec/replicas: 1" and "+ /spec/replicas: 4".
export function diffJSON(beforeText, afterText) {
  const lines = [];
  const compare = (path, before, after) => {
    if (isObject(before) && isObject(after)) {
      for (const key of Object.keys({...before, ...after}).sort()) {
        compare(`${path}/${pointerToken(key)}`, before[key], after[key]);
      }
    } else if (Array.isArray(before) && Array.isArray(after)) {
      for (let i = 0; i < Math.max(before.length, after.length); i++) {
        compare(`${path}/${i}`, before[i], after[i]);
      }
    } else if (before !== after) {
      if (before !== undefined) lines.push(`- ${path}: ${printTagged(before)}`);
      if (after !== undefined) lines.push(`+ ${path}: ${printTagged(after)}`);
    }
  };
  compare('', parseTagged(beforeText), parseTagged(afterText));
  return lines.map(escapeInvisible);
}
