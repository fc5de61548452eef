// Draws a placement: the clusters, who chose them, and how each cluster's object differs from the template.
import {diffJSON} from '../lib/diff.js';
import {h} from '../lib/dom.js';
import {withJSONNames} from '../lib/request.js';
import {exact} from '../lib/text.js';
import {card, diffLines, empty, muted, noteList, paged, setChange, table} from '../ui/parts.js';
import {orderChange} from './change.js';

const jsonOf = (text, object) => text || (object && JSON.stringify(object));

function clusterDiff(template, rendered, isMasked) {
  if (rendered.error) return noteList([rendered.error], 'bad');
  const object = jsonOf(rendered.objectJson, rendered.object);
  if (!template || !object) return muted('The template or the object is missing.');
  try {
    const lines = diffJSON(template, object);
    if (lines.length > 0) return diffLines(lines);
    return muted(isMasked ? 'No difference shows, but the masks may hide one.' : 'The same as the template.');
  } catch {
    return muted('The recorded template or object is not JSON.'); // Masking replaces text that it cannot read.
  }
}

function clusterDiffs(spec, renderedObjects, isMasked) {
  if (renderedObjects.length === 0) {
    return empty('No objects were rendered. A request with "render": true shows each cluster’s diff.');
  }
  const template = jsonOf(spec.templateJson, spec.template);
  const list = h('div', {class: 'stack'});
  const draw = rendered =>
    h('div', {}, h('h3', {}, exact(rendered.cluster)), clusterDiff(template, rendered, isMasked));
  return [list, paged(list, renderedObjects, draw)];
}

const controllersOf = entries => entries.map(entry => entry.controller);
const clustersOf = entries => (entries ?? []).map(entry => entry.cluster);

// A controller's clusters can change while their union stays the same.
function placementsTable(before, after) {
  const byController = entries => new Map(entries.map(entry => [entry.controller, clustersOf(entry.placement)]));
  const [old, current] = [byController(before), byController(after)];
  const without = (names, others) => [...new Set(names).difference(new Set(others))];
  const row = controller => {
    const [from, to] = [old.get(controller) ?? [], current.get(controller) ?? []];
    const changes = [setChange(to, without(to, from), without(from, to)), orderChange('its clusters', from, to)];
    return [exact(controller), changes];
  };
  const controllers = [...new Set([...current.keys(), ...old.keys()])];
  return controllers.length > 0 && [
    table('Placements', ['Controller', 'Clusters'], controllers, row),
    orderChange('the controllers', controllersOf(before), controllersOf(after)),
  ];
}

// Writes the patches by controller and cluster. It leaves out empty fields, which only an edited request may lack.
function overridesJSON(overrides) {
  const patchFields = patch => {
    const {op, path, from, valueJson} = withJSONNames(patch);
    return {op: op || undefined, path: path || undefined, from, value: patch.value, valueJson: valueJson || undefined};
  };
  const byCluster = clusters =>
    Object.fromEntries(clusters.map(({cluster, patches}) => [cluster, (patches ?? []).map(patchFields)]));
  const entries = overrides.map(({controller, clusters}) => [controller, byCluster(clusters ?? [])]);
  return JSON.stringify(Object.fromEntries(entries));
}

function overridesCard(before, after, mayHideChange) {
  const lines = diffJSON(overridesJSON(before), overridesJSON(after));
  const old = new Map(before.map(entry => [entry.controller, clustersOf(entry.clusters)]));
  const changes = [
    lines.length > 0 && diffLines(lines),
    mayHideChange && muted('The masks may hide a change of a Secret’s value.'),
    orderChange('the controllers', controllersOf(before), controllersOf(after)),
    ...after.map(({controller, clusters}) =>
      orderChange(`the clusters of ${exact(controller)}`, old.get(controller) ?? [], clustersOf(clusters))),
  ].filter(Boolean);
  return changes.length > 0 && card('Changes to the stored overrides', changes);
}

const conflictsTable = conflicts =>
  table('Conflicts', ['Cluster', 'Path', 'Written by (the last one wins)'], conflicts, ({cluster, path, controllers}) =>
    [cluster, h('code', {}, path), controllers.join(' → ')]);

export function drawPlacement(request, reply, {hasRequest, isMasked}) {
  // Without the request, nothing is marked as a change.
  const before = hasRequest ? withJSONNames(request.spec) : reply;
  return [
    card('Clusters',
      setChange(reply.clusters, reply.added, reply.removed),
      placementsTable(before.placements ?? [], reply.placements)),
    overridesCard(before.overrides ?? [], reply.overrides, isMasked && reply.changed),
    reply.conflicts.length > 0 && card('Conflicts', conflictsTable(reply.conflicts)),
    reply.clusters.length > 0 && card('Differences from the template', clusterDiffs(before, reply.rendered, isMasked)),
  ];
}
