// A placement: the clusters, who chose them, and how each one's object differs from the template.
import {diffJSON} from '../lib/diff.js';
import {h} from '../lib/dom.js';
import {card, diffLines, empty, muted, notes, portions, setChange, table} from '../ui/parts.js';

const jsonOf = (text, object) => text || (object && JSON.stringify(object));

function clusterDiff(template, rendered) {
  if (rendered.error) return notes([rendered.error], 'bad');
  const object = jsonOf(rendered.objectJson, rendered.object);
  if (!template || !object) return muted('The template or the object is missing.');
  try {
    const lines = diffJSON(template, object);
    return lines.length > 0 ? diffLines(lines) : muted('The same as the template.');
  } catch {
    return muted('The recorded template or object is not JSON.'); // Masking replaces text that it cannot read.
  }
}

export function drawPlacement(request, reply) {
  const template = jsonOf(request.spec?.templateJson ?? request.spec?.template_json, request.spec?.template);
  const diffs = h('div', {class: 'stack'});
  return [
    card('Clusters',
      setChange(reply.clusters, reply.added, reply.removed),
      reply.placements.length > 0 && table('Placements', ['Controller', 'Chose'], reply.placements,
        ({controller, placement}) => [controller, placement.map(p => p.cluster).join(', ')])),
    reply.conflicts.length > 0 && card('Conflicts', table('Conflicts', ['Cluster', 'Path', 'Written by (the last wins)'], reply.conflicts,
      conflict => [conflict.cluster, h('code', {}, conflict.path), conflict.controllers.join(' → ')])),
    reply.clusters.length > 0 && card('Each cluster against the template', reply.rendered.length === 0
      ? empty('No objects were rendered. Run it again with "render": true to see each cluster’s diff.')
      : [diffs, portions(diffs, reply.rendered, r => h('div', {}, h('h3', {}, r.cluster), clusterDiff(template, r)))]),
  ];
}
