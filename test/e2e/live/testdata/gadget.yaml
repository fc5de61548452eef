apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              mode: {type: string, default: Never}
              size: {type: integer}
              placement:
                type: object
                properties:
                  region: {type: string}
                  zone: {type: string}
              selector:
                type: object
                x-kubernetes-map-type: atomic
                additionalProperties: {type: string}
              charts:
                type: array
                items:
                  type: object
                  properties:
                    chart: {type: string}
                    version: {type: string}
                    action: {type: string, default: Install}
              routes:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, scheme]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    scheme: {type: string, default: https}
                    weight: {type: integer, default: 1}
                    note: {type: string}
