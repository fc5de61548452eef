// Makes one plan of a draft, and draws it or says why there is none.
import {drawPlan} from '../../draw/plan.js';
import {h} from '../../lib/dom.js';
import {count, number} from '../../lib/format.js';
import {errorBox} from '../../ui/error.js';
import {button, callout, disclosure, empty, noteList, paged} from '../../ui/parts.js';
import {callPlan, explainer} from './calls.js';
import {pastedName} from './drafts.js';
import {lineButtons} from './lines.js';
import {filesOf, skippedIn} from './sources.js';

// The server refuses to plan without a cluster that the manifests do not have. Such clusters are forgotten.
async function planWithKnownClusters(request, signal) {
  try {
    return {request, reply: await callPlan(request, signal)};
  } catch (error) {
    const refused = new Set(error.fields?.map(({field}) => field));
    const without = request.without.filter((name, i) => !refused.has(`without[${i}]`));
    if (without.length === request.without.length) throw error;
    return planWithKnownClusters({...request, without}, signal);
  }
}

function nameList(names) {
  const list = h('ul');
  return [list, paged(list, names.sort(), name => h('li', {}, h('code', {}, name)))];
}

// Says which files of the folders were read. The page cannot see that a browser has hidden a link.
const filesRead = (sources, read, skipped) => (sources.some(source => source.isFolder) || skipped.length > 0) &&
  h('div', {class: 'files-read'},
    disclosure(`${count(read.length, 'file')} read. The browser hides symbolic links, so none is read.`,
      () => nameList(read)),
    skipped.length > 0 && disclosure(`${number(skipped.length)} skipped, as not manifests.`, () => nameList(skipped)));

const nothingToSend = (sources, {errors, warnings, leftOut, others}) => [
  callout('bad', h('b', {}, 'There is no plan. '), 'These files have no manifests that the page can read.'),
  noteList([...leftOut, ...errors, ...warnings], 'bad'),
  filesRead(sources, [], others),
];

const limitAdvice = () => callout('plain',
  'This plan is too large for the server. Give fewer manifests, or raise the limit that the error names on ',
  h('code', {}, 'umpire serve'), '. Or run ', h('code', {}, 'umpire plan -f FOLDER'),
  ' on your own machine, where the limits are much higher.');

const failure = (error, without, onToggle) => [
  errorBox(error),
  error.reason === 'LIMIT_EXCEEDED' && limitAdvice(),
  h('div', {class: 'actions'}, without.map(name => button(`Add ${name} back`, () => onToggle(name)))),
];

// input is {text, sources, without}. Gives {content, without}, where without has only the clusters that exist.
// signal ends the plan, and drawing.signal ends the calls that its drawing makes later.
export async function planResult({text, sources, without}, signal, drawing) {
  const skipped = skippedIn(sources);
  const files = [...filesOf(sources), ...(text.trim() ? [{name: pastedName, content: text}] : [])];
  if (files.length === 0) {
    const invitation = empty('Paste or drop manifests to see where each workload would run.');
    return {content: sources.length > 0 ? nothingToSend(sources, skipped) : invitation, without: []};
  }
  try {
    const {request, reply} = await planWithKnownClusters({files, without}, signal);
    signal.throwIfAborted();
    reply.errors.push(...skipped.errors);
    reply.warnings.push(...skipped.warnings);
    reply.failed ||= skipped.errors.length > 0;
    const gone = without.filter(name => !request.without.includes(name));
    const read = filesOf(sources).map(({name}) => name).filter(name => !reply.skippedFiles.includes(name));
    const content = [
      gone.length > 0 && callout('plain', `No longer in the manifests, so no longer left out: ${gone.join(', ')}.`),
      filesRead(sources, read, [...skipped.others, ...reply.skippedFiles]),
      drawPlan(request, reply, {
        view: drawing.view,
        onToggle: drawing.onToggle,
        leftOut: skipped.leftOut,
        explain: explainer(request, drawing.signal),
        lineButton: lineButtons(files, drawing.textarea),
      }),
    ];
    return {content, without: request.without};
  } catch (error) {
    return {content: failure(error, without, drawing.onToggle), without};
  }
}
