// Works on the text of a request. Parsing and printing it would round large integers and drop repeated fields.
import {isObject} from './diff.js';

const jsonToken = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]:,]|[^\s"{}[\]:,]+/g;

function checkIsObject(text) {
  let value;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new Error(`The request is not JSON: ${cause.message}`, {cause});
  }
  if (!isObject(value)) throw new Error('The request must be a JSON object.');
}

// Returns the tokens of each member of an object. A member's first token is its key.
function membersOf(text) {
  const members = [[]];
  let depth = 0;
  for (const token of text.match(jsonToken).slice(1, -1)) {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (token === ',' && depth === 0) members.push([]);
    else members.at(-1).push(token);
  }
  return members.filter(tokens => tokens.length > 0);
}

const keyOf = member => JSON.parse(member[0]);
const isDryRun = member => ['dryRun', 'dry_run'].includes(keyOf(member));

// Returns the request on one line, with dryRun set whatever the text says. It also sets each of the flags that
// the text does not name. Everything else stays as it was typed. It throws unless the text is a JSON object.
export function asDryRun(text, defaultFlags = []) {
  checkIsObject(text);
  const members = membersOf(text);
  const missing = defaultFlags.filter(flag => !members.some(member => keyOf(member) === flag));
  if (!members.some(isDryRun)) missing.push('dryRun');
  const given = members.map(member => (isDryRun(member) ? `${member[0]}:true` : member.join('')));
  return `{${[...given, ...missing.map(flag => `"${flag}":true`)].join(',')}}`;
}

// Like JSON.parse, but an integer that a Number cannot hold becomes a string, as it does in a reply.
export function parseRequest(text) {
  const isLarge = token => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(text.replace(jsonToken, token => (isLarge(token) ? `"${token}"` : token)));
}

// Gives a message's own fields the names that a reply uses, and drops those that are null.
// An edited request may also use the names of the .proto file, such as "owner_references".
export function withJSONNames(message) {
  const jsonName = name => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  const fields = Object.entries(message ?? {}).filter(([, value]) => value !== null);
  return Object.fromEntries(fields.map(([name, value]) => [jsonName(name), value]));
}
