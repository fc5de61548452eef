// Writes text so that two different texts do not look the same.

const invisible = /[^\S ]|[\p{C}\p{Default_Ignorable_Code_Point}]/gu;
const repeatedSpaces = / {2,}/g;
const nonASCII = /[^\0-\x7f]/g;

export const jsonEscape = text =>
  text.split('').map(unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`).join('');

// Escapes what cannot be seen. That includes whether a letter and its accent are one character or two.
export function escapeInvisible(text) {
  const escaped = text.replace(invisible, jsonEscape);
  return text === text.normalize() ? escaped : escaped.replace(nonASCII, jsonEscape);
}

// Returns ordinary text as it is, and any other as a JSON string. A page would show repeated spaces as one.
export function exact(text) {
  const escape = plain => escapeInvisible(plain).replace(repeatedSpaces, jsonEscape);
  const isOrdinary = text === text.trim() && text === escape(text) && !text.startsWith('"');
  return isOrdinary ? text : escape(JSON.stringify(text));
}
