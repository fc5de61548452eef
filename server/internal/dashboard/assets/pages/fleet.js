// The fleet page: what was last decided for each cluster.
import {get} from '../lib/api.js';
import {fill} from '../lib/dom.js';
import {number} from '../lib/format.js';
import {card, heading, noteList, table} from '../ui/parts.js';

export async function fleetPage({root, signal}) {
  const {clusters, warnings} = await get('/v1/placements:summary', {pageSize: 1000}, signal);
  const cellsOf = ({name, subjects, replicas}) => [name, number(subjects), number(replicas)];
  fill(root,
    heading('Fleet', 'What was last decided, not what was observed.'),
    noteList(warnings, 'warn'),
    card('Clusters', table('Clusters', ['Cluster', 'Subjects', 'Replicas'], clusters, cellsOf)));
}
