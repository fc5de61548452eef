// Draws a placement: the clusters, who chose them, and how each cluster's object differs from the template.
import {diffJSON} from '../lib/diff.js';
import {h} from '../lib/dom.js';
import {card, diffLines, empty, muted, noteList, paged, setChange, table} from '../ui/parts.js';

const jsonOf = (text, object) => text || (object && JSON.stringify(object));

function clusterDiff(template, rendered) {
  if (rendered.error) return noteList([rendered.error], 'bad');
  const object = jsonOf(rendered.objectJson, rendered.object);
  if (!template || !object) return muted('The template or the object is missing.');
  try {
    const lines = diffJSON(template, object);
    return lines.length > 0 ? diffLines(lines) : muted('The same as the template.');
  } catch {
    return muted('The recorded template or object is not JSON.'); // Masking replaces text that it cannot read.
  }
}

function clusterDiffs(spec, renderedObjects) {
  if (renderedObjects.length === 0) {
    return empty('No objects were rendered. Run it again with "render": true to see each cluster’s diff.');
  }
  const template = jsonOf(spec?.templateJson ?? spec?.template_json, spec?.template);
  const list = h('div', {class: 'stack'});
  const draw = rendered => h('div', {}, h('h3', {}, rendered.cluster), clusterDiff(template, rendered));
  return [list, paged(list, renderedObjects, draw)];
}

const placementsTable = placements =>
  table('Placements', ['Controller', 'Clusters'], placements, ({controller, placement}) =>
    [controller, placement.map(({cluster}) => cluster).join(', ')]);

const conflictsTable = conflicts =>
  table('Conflicts', ['Cluster', 'Path', 'Written by (the last one wins)'], conflicts, ({cluster, path, controllers}) =>
    [cluster, h('code', {}, path), controllers.join(' → ')]);

export const drawPlacement = (request, reply) => [
  card('Clusters',
    setChange(reply.clusters, reply.added, reply.removed),
    reply.placements.length > 0 && placementsTable(reply.placements)),
  reply.conflicts.length > 0 && card('Conflicts', conflictsTable(reply.conflicts)),
  reply.clusters.length > 0 && card('Differences from the template', clusterDiffs(request.spec, reply.rendered)),
];
