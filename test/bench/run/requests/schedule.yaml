subject: fleet/production
clusters:
  - {name: east, labels: {region: us}, capacity: {cpu: 16, memory: 64Gi}}
  - {name: west, labels: {region: us}, capacity: {cpu: 16, memory: 64Gi}}
  - {name: north, labels: {region: eu}, capacity: {cpu: 8, memory: 32Gi}}
workloads:
  - {name: web, replicas: 12, request: {cpu: 1, memory: 2Gi}, targets: [{name: east, current: 4}, {name: west, current: 4}]}
  - {name: cache, replicas: 3, request: {cpu: 500m, memory: 8Gi}}
  - {name: ledger, replicas: 3, request: {cpu: 2, memory: 4Gi}, clusterAffinity: {labelSelector: region=eu}}
