// Keeps texts and lists in sessionStorage, which belongs to one tab and outlives a reload and a sign-in.
// Manifests may hold Secrets, so they are never in localStorage or in a URL.
import {protectWork} from '../../lib/unsaved.js';

// By key, the values that are not stored, or not yet.
const unsaved = new Map();
protectWork(() => unsaved.size > 0);

// The storage holds only text, so each compressed byte is one character. No JSON starts as gzip does.
const gzipStart = '\x1f\x8b';
const through = (data, stream) => new Response(new Blob([data]).stream().pipeThrough(stream));

async function compress(text) {
  const bytes = new Uint8Array(await through(text, new CompressionStream('gzip')).arrayBuffer());
  return Array.from(bytes, byte => String.fromCharCode(byte)).join('');
}

const decompress = text => through(Uint8Array.from(text, c => c.charCodeAt(0)), new DecompressionStream('gzip')).text();

// Gives undefined if nothing is stored, and null in place of a value that did not fit.
export async function load(key) {
  try {
    const text = sessionStorage.getItem(key) ?? '';
    return JSON.parse(text.startsWith(gzipStart) ? await decompress(text) : text);
  } catch {
    return undefined;
  }
}

function tryToStore(key, text) {
  try {
    sessionStorage.setItem(key, text);
    return true;
  } catch {
    return false; // The storage is full, or the browser forbids it.
  }
}

// Gives false if the value cannot be kept. One that fits without compression is stored before this returns.
export async function save(key, value) {
  const json = JSON.stringify(value);
  unsaved.delete(key);
  if (tryToStore(key, json) || value.length === 0) return true;
  unsaved.set(key, json);
  tryToStore(key, 'null'); // An older value must not come back as if it were the latest.
  const compressed = await compress(json);
  if (unsaved.get(key) === json && tryToStore(key, compressed)) unsaved.delete(key);
  return !unsaved.has(key);
}
