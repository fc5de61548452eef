// Reads a file by the same rule as the command line: it is UTF-8, unless a byte-order mark says UTF-16.

function encodingOf([first, second]) {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  return 'utf-8';
}

export async function readFile(file) {
  let content;
  try {
    const bytes = new Uint8Array(await file.arrayBuffer());
    const encoding = encodingOf(bytes);
    content = new TextDecoder(encoding, {fatal: encoding === 'utf-8'}).decode(bytes);
  } catch (cause) {
    throw new Error(`${file.name} cannot be read as UTF-8 or UTF-16 text. Save it as UTF-8.`, {cause});
  }
  if (content.includes('\0')) {
    throw new Error(`${file.name} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8.`);
  }
  return {name: file.name, content};
}
