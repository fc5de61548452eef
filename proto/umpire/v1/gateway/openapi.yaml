# The heading of the generated OpenAPI document.
openapiOptions:
  file:
    - file: umpire/v1/common.proto
      option:
        info:
          title: umpire
          description: Ownership, remedy, replica and placement decisions for multi-cluster Kubernetes controllers.
          version: v1
          license:
            name: Apache-2.0
