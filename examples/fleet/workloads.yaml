# Karmada breaks ties by a workload's uid, so each has the one that the server gave it.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, uid: 3f6c1b0e-52a7-4d19-9c44-7e0a8d21b5f3}
spec:
  replicas: 9
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: registry.example.com/shop/web:2.4.1
        resources:
          requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop, uid: a81d47c2-0b9e-4f63-8a15-c3d92e6f7048}
spec:
  replicas: 12
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
      - name: api
        image: registry.example.com/shop/api:1.18.0
        resources:
          requests: {cpu: "1", memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway, namespace: shop, uid: 5be09a74-e6d3-42c8-b7f1-19a4c0d8e362}
spec:
  replicas: 2
  selector:
    matchLabels: {app: gateway}
  template:
    metadata:
      labels: {app: gateway}
    spec:
      containers:
      - name: gateway
        image: registry.example.com/shop/gateway:0.9.3
        resources:
          requests: {cpu: 250m, memory: 256Mi}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger, namespace: shop, uid: c47e2d95-7a10-4b8c-a3e6-52f8b1907dca}
spec:
  replicas: 3
  serviceName: ledger
  selector:
    matchLabels: {app: ledger}
  template:
    metadata:
      labels: {app: ledger}
    spec:
      containers:
      - name: ledger
        image: registry.example.com/shop/ledger:5.2.0
        resources:
          requests: {cpu: "2", memory: 8Gi}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop, uid: 0d92f6a8-34c5-47eb-91b0-e8a7635c2f14}
data:
  currency: USD
