// Lists and reads the files that a user drops or chooses.
//
// An entry is {name, open} for a file, and {name, list} for a folder. open gives a File, and list gives entries.

function encodingOf([first, second]) {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  return 'utf-8';
}

// Decodes by the rule of the command line: a file is UTF-8, unless a byte-order mark says UTF-16.
// Gives {text, fault}. With a fault, the text is only good enough to guess what the file holds.
export function decode(bytes) {
  const encoding = encodingOf(bytes);
  const roughly = () => new TextDecoder().decode(bytes).replaceAll('\0', '');
  let text;
  try {
    text = new TextDecoder(encoding, {fatal: encoding === 'utf-8'}).decode(bytes);
  } catch {
    return {text: roughly(), fault: 'cannot be read as UTF-8 or UTF-16 text'};
  }
  return text.includes('\0') ? {text: roughly(), fault: 'is not text, or is UTF-16 with no byte-order mark'} : {text};
}

export const fileEntry = file => ({name: file.name, open: () => file});

async function listDropped(folder) {
  const reader = folder.createReader();
  const entries = [];
  // Each call gives only some of the entries, and an empty list is the end.
  for (;;) {
    const more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (more.length === 0) return entries.map(droppedEntry);
    entries.push(...more);
  }
}

function droppedEntry(entry) {
  if (entry.isDirectory) return {name: entry.name, list: () => listDropped(entry)};
  return {name: entry.name, open: () => new Promise((resolve, reject) => entry.file(resolve, reject))};
}

// It must be called during the drop event, because the browser empties the items afterwards.
export const droppedEntries = dataTransfer =>
  [...dataTransfer.items].filter(item => item.kind === 'file').map(item => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? droppedEntry(entry) : fileEntry(item.getAsFile());
  });

// A folder picker gives a flat list of files with their paths.
export function chosenFolders(files, depth = 0) {
  const partsOf = file => file.webkitRelativePath.split('/');
  return [...Map.groupBy(files, file => partsOf(file)[depth])].map(([name, inside]) => {
    const isFile = partsOf(inside[0]).length === depth + 1;
    return isFile ? fileEntry(inside[0]) : {name, list: () => chosenFolders(inside, depth + 1)};
  });
}
