// Chooses which files of a folder to upload. The server decides which of those are manifests.
//
// Only what must be known before uploading is here. A repository's other files may hold credentials, and would count
// against the server's limits. The server also cannot tell a chart or a kustomization, because it sees no folders.
// Tests hold these rules to those of `umpire plan -f`.
//
// A source is {givenName, isFolder, files, skipped}, and a draft adds a unique name. A file is {path, content},
// and what is skipped is {path, why, cause}. A path is '' for the source itself, or starts with a slash.
import {count} from '../../lib/format.js';
import {decode} from '../../lib/files.js';

// The command line has the same limit. It keeps a wrong folder from filling the browser's memory.
const maxBytes = 256 * 2 ** 20;

const mayHoldManifests = name => /\.(ya?ml|json)$/i.test(name);
const hasKustomizationName = name => /^(kustomization\.ya?ml|Kustomization)$/.test(name);
const fluxVersion = /^apiVersion: *["']?kustomize\.toolkit\.fluxcd\.io\//m;
const objectKey = /(?:^|[\s{,"'])(apiVersion|kind|metadata)["']?[ \t]*:/gi;

// It must pass every text that manifest.Classify would plan or report. A kubeconfig has two keys, and is not sent.
function mayBeManifest(text) {
  const keys = new Set();
  for (const [, key] of text.matchAll(objectKey)) {
    if (keys.add(key.toLowerCase()).size === 3) return true;
  }
  return keys.size === 2 && !/\bkind["']?: *["']?Config\b/.test(text);
}

class Reader {
  bytes = 0;

  // Gives {text, fault}.
  async read(entry) {
    try {
      const file = await entry.open();
      this.bytes += file.size;
      if (this.bytes <= maxBytes) return decode(new Uint8Array(await file.arrayBuffer()));
    } catch (error) {
      return {fault: `cannot be opened (${error.name})`};
    }
    throw new Error(`With ${entry.name} the files are over 256 MiB, so none was added. Give only the manifests.`);
  }

  async hasKustomization(entries) {
    for (const entry of entries.filter(({name, open}) => open && hasKustomizationName(name))) {
      if (!fluxVersion.test((await this.read(entry)).text)) return true;
    }
    return false;
  }

  async addFile(source, path, entry) {
    const {text, fault} = await this.read(entry);
    // A file that was given by itself is meant as a manifest, so whatever is wrong with it is reported.
    const isNamed = path === '' && (!/\.json$/i.test(entry.name) || fault);
    if (!isNamed && text !== undefined && !mayBeManifest(text)) source.skipped.push({path, why: 'other'});
    else if (fault) source.skipped.push({path, why: 'unreadable', cause: fault});
    else source.files.push({path, content: text});
  }

  async addFolder(source, path, folder) {
    const entries = (await folder.list()).sort((a, b) => (a.name < b.name ? -1 : 1));
    if (entries.some(({name}) => name === 'Chart.yaml')) source.skipped.push({path, why: 'chart'});
    else if (await this.hasKustomization(entries)) source.skipped.push({path, why: 'kustomization'});
    else for (const entry of entries) await this.addEntry(source, `${path}/${entry.name}`, entry);
  }

  async addEntry(source, path, entry) {
    if (entry.open) {
      if (mayHoldManifests(entry.name)) await this.addFile(source, path, entry);
    } else if (['vendor', 'node_modules'].includes(entry.name)) {
      source.skipped.push({path, why: 'other'});
    } else if (!entry.name.startsWith('.')) {
      await this.addFolder(source, path, entry);
    }
  }
}

// Takes entries of lib/files.js, and gives a source for each.
export async function readSources(entries) {
  const reader = new Reader();
  const sources = [];
  for (const entry of entries) {
    const source = {givenName: entry.name, isFolder: !entry.open, files: [], skipped: []};
    if (source.isFolder) await reader.addFolder(source, '', entry);
    else if (await reader.hasKustomization([entry])) source.skipped.push({path: '', why: 'kustomization'});
    else await reader.addFile(source, '', entry);
    sources.push(source);
  }
  return sources;
}

export const describeSource = ({name, isFolder, files}) =>
  (isFolder ? `${name}/ (${count(files.length, 'file')})` : name);

// The files of a plan request.
export const filesOf = sources => sources.flatMap(({name, isFolder, files}) =>
  files.map(({path, content}) => ({name: name + path, content, inFolder: isFolder})));

// What was not sent. errors and warnings are those that the command line would give too.
// leftOut is what the command line would build and plan, and others is the names of what is no manifest.
export function skippedIn(sources) {
  const all = sources.flatMap(({name, skipped}) => skipped.map(entry => ({...entry, name: name + entry.path})));
  const those = why => all.filter(entry => entry.why === why);
  const notes = (why, code, messageOf) => those(why).map(entry => ({code, target: '', message: messageOf(entry)}));
  return {
    errors: notes('unreadable', 'UNREADABLE', ({name, cause}) => `${name} ${cause}. Give it again, in UTF-8.`),
    warnings: notes('chart', 'HELM_CHART', ({name}) =>
      `The Helm chart in ${name} is not planned. Run \`helm template\` and paste its output.`),
    leftOut: notes('kustomization', 'KUSTOMIZE_FAILED', ({name}) =>
      `${name} is a kustomization, which this page cannot build. ` +
      'Give the output of `kustomize build` in its place, or run `umpire plan -f` on the folder.'),
    others: those('other').map(({name}) => name),
  };
}
