# Twelve replicas over three clusters. east should take half, but has room for only four.
subject: deployment/shop/web
key: shop/web
replicas: 12
targets:
  - {name: east, weight: 3, capacity: 4, current: 3}
  - {name: west, weight: 2, capacity: 20, current: 6}
  - {name: north, weight: 1, capacity: 20, min: 2}
