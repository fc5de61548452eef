// Draws which remedies match each cluster.
import {duration} from '../lib/format.js';
import {exact} from '../lib/text.js';
import {badge, card, muted, setChange, table} from '../ui/parts.js';

function row(cluster, remedies) {
  const matched = new Set(cluster.matchedRemedies);
  return [
    exact(cluster.name),
    ...remedies.map(name => (matched.has(name) ? badge('matches', 'accent') : muted('no'))),
    setChange(cluster.actions, cluster.added, cluster.removed),
    cluster.recheckAfter ? `in ${duration(cluster.recheckAfter)}` : muted('–'),
  ];
}

export function drawRemedy(request, reply) {
  const given = (request.remedies ?? []).map(remedy => remedy.name);
  const matched = reply.clusters.flatMap(cluster => cluster.matchedRemedies);
  const remedies = [...new Set([...given, ...matched])];
  const title = 'Remedies by cluster';
  const columns = ['Cluster', ...remedies.map(exact), 'Actions', 'Recheck'];
  return card(title, table(title, columns, reply.clusters, cluster => row(cluster, remedies)));
}
