# Each object has one value of the wrong type, which its annotation names.
apiVersion: v1
kind: Pod
metadata: {name: map-for-list, annotations: {field: "spec.containers[0].env"}}
spec: {containers: [{name: c, env: {A: b}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: number-for-string, annotations: {field: "spec.containers[0].env[1].value"}}
spec: {containers: [{name: c, env: [{name: A}, {name: B, value: 1}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: quantity, annotations: {field: "spec.overhead.cpu"}}
spec: {overhead: {cpu: lots}}
---
apiVersion: v1
kind: Pod
metadata: {name: string-for-bool, annotations: {field: "spec.hostNetwork"}}
spec: {hostNetwork: "true"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: string-for-number, annotations: {field: "spec.replicas"}}
spec: {replicas: "3"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: too-big, annotations: {field: "spec.replicas"}}
spec: {replicas: 3000000000}
---
apiVersion: v1
kind: Service
metadata: {name: list-for-port, annotations: {field: "spec.ports[0].targetPort"}}
spec: {ports: [{targetPort: [80]}]}
---
apiVersion: v1
kind: Secret
metadata: {name: not-base64, annotations: {field: "data.a"}}
data: {a: plain text}
