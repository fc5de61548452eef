// Takes the user to the line that a problem is about.
import {h} from '../../lib/dom.js';
import {button} from '../../ui/parts.js';
import {pastedName} from './drafts.js';

const linesAround = 6;

function selectLine(textarea, line) {
  const lines = textarea.value.split('\n', line);
  const end = lines.join('\n').length;
  textarea.setSelectionRange(end - lines.at(-1).length, end);
  textarea.focus({preventScroll: true});
  textarea.scrollIntoView({block: 'center'});
  const lineHeight = parseFloat(getComputedStyle(textarea).lineHeight);
  textarea.scrollTo(0, (line - 0.5) * lineHeight - textarea.clientHeight / 2);
}

function excerpt(content, line) {
  const first = Math.max(line - linesAround, 1);
  const lines = content.split(/\r\n|\r|\n/, line + linesAround).slice(first - 1);
  // A JSON file may be one very long line.
  const clip = text => (text.length > 400 ? `${text.slice(0, 400)}…` : text);
  return h('pre', {class: 'excerpt', tabindex: 0}, lines.map((text, i) =>
    h(first + i === line ? 'mark' : 'span', {'data-line': first + i}, clip(text))));
}

// Gives the lineButton of drawPlan. files is those that were planned.
// Pasted text is selected in the editor. A file, or text that was edited since, is shown below the problem.
export function lineButtons(files, textarea) {
  const contents = new Map(files.map(({name, content}) => [name, content]));
  return ({file, line}, problem) => {
    if (!contents.has(file) || line < 1) return '';
    const show = () => {
      const shown = problem.querySelector('.excerpt');
      if (file === pastedName && textarea.value === contents.get(file)) selectLine(textarea, line);
      else if (shown) shown.remove();
      else problem.append(excerpt(contents.get(file), line));
    };
    return button(`Line ${line} of ${file === pastedName ? 'the pasted text' : file}`, show, {class: 'jump to-line'});
  };
}
