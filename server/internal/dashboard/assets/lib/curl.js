// Writes a call as a command for a POSIX shell.

const shellQuote = text => `'${text.replaceAll("'", "'\\''")}'`;

// JSON.stringify does not escape these. A terminal would treat them as commands, or would reorder the line.
const controlCharacters = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;
const jsonEscape = character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function curl(route, request, signedIn) {
  const body = JSON.stringify(request).replace(controlCharacters, jsonEscape);
  return [
    `curl -sS ${shellQuote(location.origin + route)}`,
    signedIn && '-H "Authorization: Bearer $UMPIRE_TOKEN"',
    "-H 'Content-Type: application/json'",
    `--data-raw ${shellQuote(body)}`,
  ].filter(Boolean).join(' \\\n  ');
}
