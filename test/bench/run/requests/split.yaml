# A workload grows from 10 replicas to 12. One target is full and one has a floor.
subject: deployment/shop/web
key: shop/web
replicas: 12
targets:
  - {name: east, weight: 5, capacity: 3, current: 3}
  - {name: west, weight: 4, capacity: 20, current: 3}
  - {name: north, weight: 3, capacity: 20, current: 2}
  - {name: south, weight: 2, capacity: 20, current: 1}
  - {name: edge, weight: 1, capacity: 20, current: 1, min: 1}
