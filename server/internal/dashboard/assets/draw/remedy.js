// Remedies against clusters.
import {duration} from '../lib/format.js';
import {badge, card, muted, setChange, table} from '../ui/parts.js';

export function drawRemedy(request, reply) {
  const remedies = [...new Set([...(request.remedies ?? []).map(r => r.name), ...reply.clusters.flatMap(c => c.matchedRemedies)])];
  return card('Remedies against clusters',
    table('Remedies against clusters', ['Cluster', ...remedies, 'Actions', 'Recheck'], reply.clusters, cluster => {
      const matched = new Set(cluster.matchedRemedies);
      return [
        cluster.name,
        ...remedies.map(name => (matched.has(name) ? badge('matches', 'accent') : muted('no'))),
        setChange(cluster.actions, cluster.added, cluster.removed),
        cluster.recheckAfter ? `in ${duration(cluster.recheckAfter)}` : muted('–'),
      ];
    }));
}
