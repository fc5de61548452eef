// Writes a call as a command for a POSIX shell.

const quote = text => `'${text.replaceAll("'", "'\\''")}'`;

// JSON.stringify leaves these as they are, and a terminal would act on them or reorder the line.
const unprintable = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;
const escaped = character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export function curl(route, request, signedIn) {
  return [
    `curl -sS ${quote(location.origin + route)}`,
    signedIn && '-H "Authorization: Bearer $UMPIRE_TOKEN"',
    "-H 'Content-Type: application/json'",
    `--data-raw ${quote(JSON.stringify(request).replace(unprintable, escaped))}`,
  ].filter(Boolean).join(' \\\n  ');
}
