// Plans manifests that are pasted or dropped, and shows what removing a cluster does to them.
import {drawPlan} from '../draw/plan.js';
import {post, send} from '../lib/api.js';
import {fill, focusedIdIn, h} from '../lib/dom.js';
import {readFile} from '../lib/files.js';
import {errorBox} from '../ui/error.js';
import {button, card, empty, heading, muted, textEditor, warningsCard} from '../ui/parts.js';

// The draft is kept while the user looks at other pages. Manifests may hold Secrets, so it is in no URL or storage.
const draft = {text: '', files: new Map(), without: new Set()};

async function planDraft(onToggle, signal) {
  const files = [...draft.files].map(([name, content]) => ({name, content}));
  if (draft.text.trim()) files.push({name: 'pasted', content: draft.text});
  if (files.length === 0) return empty('Paste or drop manifests to see where each workload would run.');
  const request = {subject: 'dashboard/plan', explain: true, files, without: [...draft.without]};
  const reply = await post('/v1/plan', JSON.stringify(request), signal);
  return [warningsCard(reply.warnings), drawPlan(request, reply, {onToggle})];
}

// Accepts files that are dropped anywhere on the page, and highlights an element while they are dragged.
function acceptDrops(highlighted, onDrop, signal) {
  const listener = event => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    highlighted.classList.toggle('dropping', event.type === 'dragover');
    if (event.type === 'drop') onDrop([...event.dataTransfer.files]);
  };
  for (const type of ['dragover', 'dragleave', 'drop']) document.addEventListener(type, listener, {signal});
}

export function planPage({root, signal}) {
  const textarea = textEditor(draft.text, planWithAllClusters, {
    id: 'manifests',
    rows: 8,
    'aria-label': 'Manifests',
    placeholder: 'Paste clusters, policies and workloads as YAML or JSON, or drop files here.',
    oninput: () => {
      draft.text = textarea.value;
    },
  });
  const picker = h('input', {id: 'files', type: 'file', multiple: true, hidden: true});
  picker.addEventListener('change', () => addFiles([...picker.files]));
  const fileChips = h('div', {class: 'actions'});
  const result = h('div', {id: 'plan', class: 'stack'});
  const showError = error => fill(result, errorBox(error));
  const fileChip = name => button(`${name} ×`, () => removeFile(name), {class: 'chip', 'aria-label': `Remove ${name}`});
  let latestRun = 0;

  async function plan() {
    latestRun++;
    const thisRun = latestRun;
    fill(fileChips, [...draft.files.keys()].map(fileChip));
    const content = await planDraft(toggleCluster, signal).catch(errorBox);
    if (thisRun !== latestRun) return;
    const focusedId = focusedIdIn(result);
    fill(result, content);
    if (focusedId) document.getElementById(focusedId)?.focus();
  }

  function planWithAllClusters() {
    draft.without.clear();
    return plan();
  }

  function toggleCluster(cluster) {
    if (draft.without.has(cluster)) draft.without.delete(cluster);
    else draft.without.add(cluster);
    plan();
  }

  function removeFile(name) {
    draft.files.delete(name);
    planWithAllClusters();
  }

  async function addFiles(files) {
    try {
      const texts = await Promise.all(files.map(readFile));
      for (const {name, content} of texts) draft.files.set(name, content);
      await planWithAllClusters();
    } catch (error) {
      showError(error);
    }
    picker.value = ''; // So that the same file can be chosen again.
  }

  async function loadExample() {
    const response = await send('/assets/example.yaml', {signal});
    draft.text = await response.text();
    draft.files.clear();
    textarea.value = draft.text;
    await planWithAllClusters();
  }

  const input = card('Manifests', textarea, fileChips,
    h('div', {class: 'actions'},
      button('Plan', planWithAllClusters, {id: 'run', class: 'primary'}),
      button('Choose files', () => picker.click()),
      button('Try an example', () => loadExample().catch(showError), {id: 'example'}),
      picker,
      muted('Nothing is applied to any cluster.')));
  acceptDrops(input, addFiles, signal);
  fill(root, heading('Plan', 'See where workloads would run before anything is applied.'), input, result);
  return plan();
}
