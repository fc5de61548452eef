// Compares two JSON texts, field by field.

const token = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

// JSON.parse would round 2^53 and above, so every number is read as a string tagged "n",
// and every string and key is tagged "s".
const parseTagged = text => JSON.parse(text.replace(token, t => (t[0] === '"' ? `"s${t.slice(1)}` : `"n${t}"`)));

const isObject = value => typeof value === 'object' && value !== null && !Array.isArray(value);

function print(value) {
  if (typeof value === 'string') return value[0] === 'n' ? value.slice(1) : JSON.stringify(value.slice(1));
  if (Array.isArray(value)) return `[${value.map(print).join(', ')}]`;
  if (isObject(value)) return `{${Object.entries(value).map(([k, v]) => `${print(k)}: ${print(v)}`).join(', ')}}`;
  return String(value);
}

// Gives lines such as "- /spec/replicas: 1" and "+ /spec/replicas: 4".
export function diffJSON(beforeText, afterText) {
  const lines = [];
  const compare = (path, before, after) => {
    if (isObject(before) && isObject(after)) {
      for (const key of Object.keys({...before, ...after}).sort()) {
        compare(`${path}/${key.slice(1).replaceAll('~', '~0').replaceAll('/', '~1')}`, before[key], after[key]);
      }
    } else if (Array.isArray(before) && Array.isArray(after)) {
      for (let i = 0; i < Math.max(before.length, after.length); i++) compare(`${path}/${i}`, before[i], after[i]);
    } else if (before !== after) {
      if (before !== undefined) lines.push(`- ${path}: ${print(before)}`);
      if (after !== undefined) lines.push(`+ ${path}: ${print(after)}`);
    }
  };
  compare('', parseTagged(beforeText), parseTagged(afterText));
  return lines;
}
