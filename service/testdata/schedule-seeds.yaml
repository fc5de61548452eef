# Seeds of FuzzSchedule. Each is a valid request, and together they set every field.
subject: fleet/priorities
explain: true
preempt: true
maxMoves: 3
clusters:
  - {name: east, labels: {region: us}, capacity: {cpu: 4, memory: 8Gi}}
  - {name: west, labels: {region: eu}, capacity: {cpu: 2500m, memory: 4Gi}}
workloads:
  - {name: batch, replicas: 5, request: {cpu: 1}, targets: [{name: east, current: 3}, {name: west, current: 2}]}
  - {name: db, replicas: 1, request: {cpu: 500m}, immovable: true, targets: [{name: east, current: 1}]}
  - name: web
    key: shop/web
    replicas: 4
    priority: 10
    request: {cpu: 1, memory: 1Gi}
    clusterAffinity: {clusterNames: [east, west], labelSelector: "region in (us, eu)"}
---
clusters:
  - {name: eu-1, labels: {region: eu}, capacity: {cpu: 8}}
  - {name: eu-2, labels: {region: eu}, capacity: {cpu: 8}}
  - {name: us-1, labels: {region: us}, capacity: {cpu: 6}}
workloads:
  - name: ledger
    replicas: 6
    request: {cpu: 1}
    domainLabel: region
    balanced: {survive: {minAvailable: 75%}}
  - name: web
    replicas: 10
    request: {cpu: 1}
    domainLabel: region
    targets: [{name: eu-1, current: 9}, {name: eu-2}, {name: us-1, current: 1}]
    balanced:
      maxMoves: 2
      elastic: true
      domains: [{name: eu, weight: 2, min: 1, max: 80%}, {name: us, weight: 1}]
---
clusters: [{name: a, capacity: {cpu: 3}}, {name: b, capacity: {cpu: 20}}, {name: c}]
targetSets:
  - name: shared
    targets:
      - {name: a, weight: 3, min: 1, max: 50%, domain: near}
      - {name: b, tier: 1, capacity: 9, limit: 8, domain: far}
      - {name: c, replicas: 2}
workloads:
  - {name: api, replicas: 12, request: {cpu: 1}, targetSet: shared}
  - {name: old, replicas: 2, request: {cpu: 1}, targets: [{name: a, weight: 0, current: 2}, {name: b}]}
  - {name: idle, replicas: 0}
