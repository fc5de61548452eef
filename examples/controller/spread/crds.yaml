apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: spreads.demo.example.com
spec:
  group: demo.example.com
  names: {kind: Spread, plural: spreads}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: Spreads a Deployment over member clusters.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [deployment, replicas, template, members]
              properties:
                deployment:
                  description: The Deployment's name. Spreads with the same value compete for it.
                  type: string
                  minLength: 1
                  maxLength: 253
                  x-kubernetes-validations: [{rule: self == oldSelf, message: cannot be changed}]
                tier: {description: The lower tier wins., type: integer, format: int32, minimum: 1, default: 100}
                replicas: {type: integer, format: int32, minimum: 0}
                drainAfter: {description: How long a member is unhealthy before it is drained., type: string, pattern: '^([0-9]{1,5}(ms|s|m|h))+$'}
                template: {description: The Deployment's spec., type: object, x-kubernetes-preserve-unknown-fields: true}
                members:
                  type: array
                  minItems: 1
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      weight: {type: integer, format: int64, minimum: 0}
                      max: {x-kubernetes-int-or-string: true}
                      patches: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: members.demo.example.com
spec:
  group: demo.example.com
  names: {kind: Member, plural: members}
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: Reports a member cluster's health.
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: bundles.demo.example.com
spec:
  group: demo.example.com
  names: {kind: Bundle, plural: bundles}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: A federated object, with a template, placements and overrides.
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
