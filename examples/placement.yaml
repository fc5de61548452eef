# A failover controller adds west to what the scheduler chose.
subject: deployment/shop/web
spec:
  template:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {namespace: shop, name: web}
    spec: {replicas: 1}
  placements:
    - {controller: scheduler, placement: [{cluster: east}]}
  overrides:
    - controller: scheduler
      clusters:
        - {cluster: east, patches: [{path: /spec/replicas, value: 4}]}
setPlacements:
  - {controller: failover, clusters: [west]}
render: true
