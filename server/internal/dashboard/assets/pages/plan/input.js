// The card where manifests are pasted, dropped and chosen.
import {shortList} from '../../draw/plan/items.js';
import {send} from '../../lib/api.js';
import {fill, h} from '../../lib/dom.js';
import {chosenFolders, droppedEntries, fileEntry} from '../../lib/files.js';
import {errorBox} from '../../ui/error.js';
import {button, callout, card, paged, textEditor} from '../../ui/parts.js';
import {drafts} from './drafts.js';
import {describeSource, readSources} from './sources.js';

// Accepts files that are dropped anywhere on the page, and highlights an element while they are dragged.
function acceptDrops(highlighted, onDrop, signal) {
  const listener = event => {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    highlighted.classList.toggle('dropping', event.type === 'dragover');
    if (event.type === 'drop') onDrop(droppedEntries(event.dataTransfer));
  };
  for (const type of ['dragover', 'dragleave', 'drop']) document.addEventListener(type, listener, {signal});
}

function picker(label, attributes, onChoose) {
  const onchange = () => {
    onChoose([...input.files]);
    input.value = ''; // So that the same file can be chosen again.
  };
  const input = h('input', {type: 'file', hidden: true, onchange, ...attributes});
  return [button(label, () => input.click()), input];
}

function keptNote(draft, isKept, onClear) {
  const clear = button('Clear', onClear, {id: 'clear', class: 'jump'});
  if (draft.wasLost) {
    return callout('warn', 'Some of your manifests were too large to keep, and are gone. Give them again. ', clear);
  }
  if (!isKept) {
    return callout('warn', h('b', {}, 'The browser cannot keep these manifests. '),
      'They are too large, or storage is off, so a reload would lose them. ', clear);
  }
  return h('p', {class: 'muted'}, 'Nothing is applied to any cluster, or recorded.',
    !draft.isEmpty && [' The manifests, with any Secrets in them, are kept in this tab until you close it. ', clear]);
}

// onEdit is called when the text is edited, and onPlan when there is something new to plan.
// whileReading takes a promise, and shows that the page is busy until it settles.
export function inputCard({onEdit, onPlan, whileReading, signal}) {
  const textarea = textEditor('', onPlan, {
    id: 'manifests',
    rows: 6,
    'aria-label': 'Manifests',
    placeholder: 'Paste clusters, policies and workloads as YAML or JSON, or drop files or folders here.',
    oninput: () => {
      drafts.current.update({text: textarea.value});
      fill(notice);
      drawKeptNote();
      onEdit();
    },
  });
  const chips = h('div', {class: 'actions'});
  const notice = h('div', {id: 'input-notice', class: 'stack', role: 'status'});
  const kept = h('div', {id: 'kept'});
  const exampleButton = button('', switchDraft, {id: 'example'});
  let latestAnswer;

  function draw() {
    const draft = drafts.current;
    if (textarea.value !== draft.text) textarea.value = draft.text;
    const chip = source => button(`${describeSource(source)} ×`, () => remove(source),
      {class: 'chip', 'aria-label': `Remove ${source.name}`});
    fill(chips);
    if (draft.sources.length > 0) chips.append(paged(chips, draft.sources, chip, 20));
    fill(element.firstChild, drafts.showsExample ? 'Example' : 'Manifests');
    fill(exampleButton, drafts.showsExample ? 'Back to your manifests' : 'Try an example');
    drawKeptNote();
  }

  async function drawKeptNote() {
    const answer = drafts.current.isKept();
    latestAnswer = answer;
    const isKept = await answer;
    if (answer === latestAnswer) fill(kept, keptNote(drafts.current, isKept, clear));
  }

  function changed(...notices) {
    draw();
    fill(notice, notices);
    onPlan();
  }

  function remove(source) {
    drafts.current.update({sources: drafts.current.sources.filter(other => other !== source)});
    changed();
  }

  // It removes only what is on the screen.
  function clear() {
    const shown = drafts.showsExample ? 'example' : 'own';
    const restore = drafts.current.clear();
    const undo = () => {
      restore();
      drafts.show(shown);
      changed();
    };
    drafts.show('own');
    changed(callout('plain', 'Cleared. ',
      !drafts.example.isEmpty && 'The example, with anything typed over it, is kept until you clear it too. ',
      button('Undo', undo, {id: 'undo', class: 'jump'})));
    textarea.focus();
  }

  // The page cannot tell a newer version of a file from another file with its name, so it asks.
  function namesakeNotice(earlier) {
    const replace = () => {
      drafts.own.update({sources: drafts.own.sources.filter(source => !earlier.includes(source))});
      changed();
    };
    return earlier.length > 0 && callout('warn',
      `There was already ${shortList(earlier.map(({name}) => name))}. The earlier and the new both count. `,
      button('Remove the earlier', replace, {id: 'replace', class: 'jump'}));
  }

  async function add(entries) {
    try {
      const sources = await whileReading(readSources(entries));
      const earlier = drafts.own.add(sources);
      drafts.show('own');
      changed(namesakeNotice(earlier));
    } catch (error) {
      fill(notice, errorBox(error));
    }
  }

  async function switchDraft(event) {
    if (event.detail > 1) return; // A double click would switch there and back.
    const next = drafts.showsExample ? 'own' : 'example';
    try {
      if (next === 'example' && drafts.example.isEmpty) {
        const response = await send('/assets/example.yaml', {signal});
        drafts.example.update({text: await response.text()});
      }
      drafts.show(next);
      changed();
    } catch (error) {
      fill(notice, errorBox(error));
    }
  }

  const element = card('', textarea, chips, notice,
    h('div', {class: 'actions'},
      button('Plan', event => event.detail <= 1 && onPlan(), {id: 'run', class: 'primary'}),
      picker('Choose files', {id: 'files', multiple: true}, files => add(files.map(fileEntry))),
      picker('Choose a folder', {id: 'folder', webkitdirectory: true}, files => add(chosenFolders(files))),
      exampleButton),
    kept);
  element.classList.add('plan-input');
  acceptDrops(element, add, signal);
  draw();
  return {element, textarea};
}
