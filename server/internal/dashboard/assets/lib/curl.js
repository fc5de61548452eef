// Writes a call as a command for a POSIX shell.
import {jsonEscape} from './text.js';

const shellQuote = text => `'${text.replaceAll("'", "'\\''")}'`;

// JSON allows these in a string. A terminal would treat them as commands, or would reorder the line.
const controlCharacters = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

// Linux refuses to run a command that has an argument of 128 KiB.
const maxArgumentBytes = 100_000;

// The body is a JSON object on one line.
export function curl(route, body, signedIn) {
  const data = body.replace(controlCharacters, jsonEscape);
  const fitsInArgument = new Blob([data]).size <= maxArgumentBytes;
  return [
    `curl -sS ${shellQuote(location.origin + route)}`,
    signedIn && '-H "Authorization: Bearer $UMPIRE_TOKEN"',
    "-H 'Content-Type: application/json'",
    fitsInArgument ? `--data-raw ${shellQuote(data)}` : `--data-binary @- <<'JSON'\n${data}\nJSON`,
  ].filter(Boolean).join(' \\\n  ');
}
