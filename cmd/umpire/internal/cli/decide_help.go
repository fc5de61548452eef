package cli

import "github.com/umpire/umpire/internal/decision"

// decisionHelp has a summary and an example request for each decision. A test runs every example.
var decisionHelp = map[*decision.Kind]struct{ summary, example string }{
	decision.Ownership: {"Decide who owns a resource", `
holder: {kind: ClusterProfile, name: base, tier: 100}
claims:
- {kind: ClusterProfile, name: hotfix, tier: 50}`},

	decision.Remedy: {"Decide which remedies apply to each cluster", `
remedies:
- name: dns
  actions: [TrafficControl]
  decisionMatches:
    anyOf: [{conditionType: DNSReady, operator: Equal, conditionStatus: "False"}]
clusters:
- {name: east, conditions: [{type: DNSReady, status: "False"}]}`},

	decision.Split: {"Decide how many replicas go where", `
replicas: 10
targets:
- {name: east, weight: 2, capacity: 4}
- {name: west}
- {name: north, min: 20%}`},

	decision.Placement: {"Decide where an object goes and what each cluster receives", `
spec:
  template: {kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}
setPlacements: [{controller: scheduler, clusters: [east, west]}]
setOverrides:
- {controller: scheduler, clusters: [{cluster: east, patches: [{path: /spec/replicas, value: 4}]}]}
render: true`},

	decision.Conditions: {"Set and remove status conditions", `
conditions: [{type: Ready, status: "False", reason: Starting}]
set: [{type: Ready, status: "True", reason: Running}]`},

	decision.Schedule: {"Decide where the replicas of many workloads go, in the room that they share", `
clusters:
- {name: east, labels: {region: us}, capacity: {cpu: 8, memory: 32Gi}}
- {name: west, labels: {region: eu}, capacity: {cpu: 8, memory: 32Gi}}
workloads:
- {name: web, replicas: 8, request: {cpu: 1, memory: 2Gi}}
- {name: ledger, replicas: 3, request: {cpu: 2}, clusterAffinity: {labelSelector: region=eu}}`},
}
