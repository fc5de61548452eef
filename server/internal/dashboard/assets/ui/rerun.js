// The ways to send a recorded request again: as a command, or from an editor. Both are dry runs, because an old
// request would otherwise replace its subject's current state.
import {kinds} from '../draw/kinds.js';
import {Code} from '../lib/api.js';
import {fill, h} from '../lib/dom.js';
import {json} from '../lib/format.js';
import {asDryRun} from '../lib/request.js';
import {session} from '../lib/session.js';
import {protectWork} from '../lib/unsaved.js';
import {permissionNote} from './access.js';
import {command} from './command.js';
import {bodyOf, editor} from './editor.js';
import {button, callout, card, divider, muted} from './parts.js';

// By decision, the {text, isEdited} of each open editor. It stays while the user looks at other pages.
// It may hold Secrets, so it is not stored.
const drafts = new Map();
protectWork(() => [...drafts.values()].some(draft => draft.isEdited));

// Over gRPC an unknown field has only a number, such as "targets[0].#9". JSON cannot hold it.
const isUnknownNumber = ({field}) => /(^|\.)#\d+$/.test(field);

// Says why sending a record's request would not repeat its call. It returns '' if it would.
export function whyNotRepeatable({kind, request, error, masked, incomplete}) {
  if (!kinds.has(kind)) return 'This version does not know this kind of call.';
  if (error && ![Code.invalidArgument, Code.failedPrecondition].includes(error.code)) {
    return 'The server did not decide it. Such a refusal depends on the server’s limits or state at that time.';
  }
  // A request that was answered is recorded whole or not at all.
  if (!request || (incomplete && error)) return 'The record lacks some or all of what was sent.';
  if (masked) return 'The record has masks in place of the values that were sent.';
  if (error?.fields.some(isUnknownNumber)) return 'It was sent over gRPC with a field that this server does not know.';
  return '';
}

// Returns the buttons for the page's heading, and the panel that they open.
export function rerun({id, kind}, request, signal) {
  const commandPanel = h('div', {class: 'stack'});
  const formPanel = h('div', {class: 'stack'});
  const answerPanel = h('div', {class: 'stack'});
  const isEditing = () => drafts.has(id) && session.mayDecide;
  let recordedText;

  // Returns the function that copies the command, unless the edited text makes none.
  function showCommand() {
    const title = isEditing() ? 'The edited request as a command' : 'As a command';
    let body;
    try {
      body = isEditing() ? bodyOf(drafts.get(id).text) : asDryRun(JSON.stringify(request));
    } catch (error) {
      fill(commandPanel, card(title, callout('plain', 'There is no command. ', error.message)));
      return undefined;
    }
    const {element, copy} = command(kinds.get(kind).route, body);
    const note = muted('It sets ', h('code', {}, 'dryRun'), ', so it is not recorded and changes no state.');
    fill(commandPanel, card(title, note, element));
    return copy;
  }

  function setDraft(text) {
    if (text === undefined) drafts.delete(id);
    else drafts.set(id, {text, isEdited: text !== recordedText});
    if (commandPanel.firstChild) showCommand();
  }

  function showEditor() {
    const {form, answers} = editor(kind, drafts.get(id).text, {onEdit: setDraft, onClose: closeEditor, signal});
    fill(formPanel, form);
    fill(answerPanel, answers, divider('As recorded'));
  }

  function openEditor() {
    if (!isEditing()) {
      recordedText = json({...request, explain: true, dryRun: true});
      setDraft(recordedText);
      showEditor();
    }
    formPanel.querySelector('textarea').focus();
  }

  function closeEditor() {
    setDraft(undefined);
    fill(formPanel);
    fill(answerPanel);
    editButton.focus();
  }

  const editButton = button('Edit and run again', openEditor, {id: 'edit', class: 'primary'});
  if (isEditing()) showEditor();
  return {
    actions: [
      button('Copy as curl', () => showCommand()?.(), {id: 'curl'}),
      session.mayDecide ? editButton : permissionNote('decide', 'Running it again'),
    ],
    panel: [formPanel, commandPanel, answerPanel],
  };
}
