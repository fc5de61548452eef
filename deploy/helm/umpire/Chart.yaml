apiVersion: v2
name: umpire
description: Makes the decisions of multi-cluster Kubernetes controllers
type: application
version: 0.1.0
kubeVersion: ">=1.27.0-0"
