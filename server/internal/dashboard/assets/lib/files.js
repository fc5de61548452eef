// Reads a dropped file as UTF-8, or as the UTF-16 that PowerShell's redirection writes.

function encodingOf([first, second]) {
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) return 'utf-16be';
  return 'utf-8';
}

export async function readFile(file) {
  try {
    const bytes = new Uint8Array(await file.arrayBuffer());
    return {name: file.name, content: new TextDecoder(encodingOf(bytes), {fatal: true}).decode(bytes)};
  } catch (cause) {
    throw new Error(`${file.name} cannot be read as UTF-8 or UTF-16 text.`, {cause});
  }
}
