# Split alone, web takes half of west, and ledger no longer fits. Together, both fit.
clusters:
  - {name: east, labels: {region: us}, capacity: {cpu: 8}}
  - {name: west, labels: {region: eu}, capacity: {cpu: 8}}
workloads:
  - {name: web, replicas: 8, request: {cpu: 1}}
  - {name: ledger, replicas: 3, request: {cpu: 2}, clusterAffinity: {labelSelector: region=eu}}
