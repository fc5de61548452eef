# A failover controller adds north to what the scheduler chose.
subject: deployment/shop/web
spec:
  templateJson: '{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"namespace":"shop","name":"web","labels":{"app":"web"}},"spec":{"replicas":1,"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"name":"web","image":"registry.example.com/shop/web:1.4.2"}]}}}}'
  placements:
    - {controller: scheduler, placement: [{cluster: east}, {cluster: west}]}
  overrides:
    - controller: scheduler
      clusters:
        - {cluster: east, patches: [{path: /spec/replicas, value: 4}]}
        - {cluster: west, patches: [{path: /spec/replicas, value: 2}]}
setPlacements:
  - {controller: failover, clusters: [north]}
