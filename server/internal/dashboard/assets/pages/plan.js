// Plans pasted or dropped manifests, and what losing a cluster does to them.
import {drawPlan} from '../draw/plan.js';
import {open, post} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {readFile} from '../lib/files.js';
import {failure} from '../ui/failure.js';
import {button, card, empty, heading, muted, notes} from '../ui/parts.js';

// Kept while the user looks at other pages. Manifests may hold Secrets, so they go in no URL or storage.
const draft = {text: '', files: new Map(), without: new Set()};

export function planPage({root, signal}) {
  const text = h('textarea', {
    id: 'manifests',
    rows: 8,
    spellcheck: 'false',
    'aria-label': 'Manifests',
    placeholder: 'Paste clusters, policies and workloads as YAML or JSON, or drop files here.',
    oninput: () => (draft.text = text.value),
    onkeydown: event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && planAfresh(),
  }, draft.text);
  const picker = h('input', {id: 'files', type: 'file', multiple: true, hidden: true, onchange: () => addFiles([...picker.files])});
  const chips = h('div', {class: 'actions'});
  const result = h('div', {id: 'plan', class: 'stack'});
  const report = error => fill(result, failure(error));
  let latest = 0;

  async function ask() {
    const files = [...draft.files].map(([name, content]) => ({name, content}));
    if (draft.text.trim()) files.push({name: 'pasted', content: draft.text});
    if (files.length === 0) {
      return empty('Give Karmada, OpenKruise, KubeAdmiral or Sveltos manifests to see where each workload would run.');
    }
    const request = {subject: 'dashboard/plan', explain: true, files, without: [...draft.without]};
    const reply = await post('/v1/plan', JSON.stringify(request), signal);
    return [reply.warnings.length > 0 && card('Warnings', notes(reply.warnings, 'warn')), drawPlan(request, reply, {onToggle})];
  }

  async function plan() {
    const turn = ++latest;
    fill(chips, [...draft.files.keys()].map(name =>
      button(`${name} ×`, () => draft.files.delete(name) && planAfresh(), {class: 'chip', 'aria-label': `Remove ${name}`})));
    const content = await ask().catch(failure);
    if (turn !== latest) return;
    const focused = result.contains(document.activeElement) && document.activeElement.id;
    fill(result, content);
    document.getElementById(focused)?.focus();
  }

  function planAfresh() {
    draft.without.clear();
    return plan();
  }

  function onToggle(cluster) {
    if (!draft.without.delete(cluster)) draft.without.add(cluster);
    plan();
  }

  async function addFiles(files) {
    try {
      for (const {name, content} of await Promise.all(files.map(readFile))) draft.files.set(name, content);
      await planAfresh();
    } catch (error) {
      report(error);
    }
    picker.value = '';
  }

  async function tryExample() {
    draft.text = text.value = await (await open('/assets/example.yaml', {signal})).text();
    draft.files.clear();
    await planAfresh();
  }

  const input = card('Manifests', text, chips,
    h('div', {class: 'actions'},
      button('Plan', planAfresh, {id: 'run', class: 'primary'}),
      button('Choose files', () => picker.click()),
      button('Try an example', () => tryExample().catch(report), {id: 'example'}),
      picker,
      muted('Nothing is applied to any cluster.')));
  const onFiles = (type, handle) => document.addEventListener(type, event => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    input.classList.toggle('dropping', type === 'dragover');
    handle?.([...event.dataTransfer.files]);
  }, {signal});
  onFiles('dragover');
  onFiles('dragleave');
  onFiles('drop', addFiles);

  fill(root, heading('Plan', 'See where workloads would run before anything is applied.'), input, result);
  return plan();
}
