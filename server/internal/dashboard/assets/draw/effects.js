// What each kind of answer does to clusters. Only the kinds that change the current state are here.

// An effect has the cluster's name, and any of:
//   gained, lost: replicas.
//   started, ended: remedy actions.
//   word: what happened to a subject that has no replicas.
//   isVacated: something that was there has left it completely.
//   isLeftOut: it lost replicas because the request no longer has its room.
function replicaEffects(targets) {
  const effects = new Map();
  for (const {name, replicas, delta} of targets.filter(target => target.delta !== 0)) {
    const effect = effects.get(name) ?? {cluster: name, gained: 0, lost: 0};
    effect[delta > 0 ? 'gained' : 'lost'] += Math.abs(delta);
    effect.isVacated ||= replicas === 0;
    effects.set(name, effect);
  }
  return [...effects.values()];
}

export function scheduleEffects({workloads, clusters}) {
  const listed = new Set(clusters.map(cluster => cluster.name));
  return replicaEffects(workloads.flatMap(workload => workload.targets))
    .map(effect => ({...effect, isLeftOut: !listed.has(effect.cluster)}));
}

const placementEffects = ({added, removed}) => [
  ...removed.map(cluster => ({cluster, word: 'removed', isVacated: true})),
  ...added.map(cluster => ({cluster, word: 'added'})),
];

const remedyEffects = ({clusters}) => clusters
  .filter(({added, removed}) => added.length + removed.length > 0)
  .map(({name, added, removed}) => ({cluster: name, started: added, ended: removed}));

// hasRows: it gives rows, and so it counts only with a subject.
// pageSize: how many of its latest changes a page reads. One schedule can be megabytes.
export const stateKinds = new Map([
  ['split', {hasRows: true, pageSize: 50, effectsOf: reply => replicaEffects(reply.targets)}],
  ['placement', {hasRows: true, pageSize: 10, effectsOf: placementEffects}],
  ['schedule', {hasRows: true, pageSize: 4, effectsOf: scheduleEffects}],
  ['remedy', {hasRows: false, pageSize: 10, effectsOf: remedyEffects}],
]);

export const rowKinds = [...stateKinds.keys()].filter(kind => stateKinds.get(kind).hasRows);

// The kind that gives a cluster its actions.
export const actionKind = 'remedy';
