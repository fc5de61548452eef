{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: bulk}}
---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: east}}
---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: west}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web, namespace: shop}
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: web}
    - {apiVersion: v1, kind: Secret, labelSelector: {matchLabels: {shared: "yes"}}}
  placement:
    replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}
---
{apiVersion: v1, kind: Secret, metadata: {name: shared, namespace: shop, labels: {shared: "yes"}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: private, namespace: shop}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: widgets}
spec:
  resourceSelectors: [{apiVersion: example.com/v1, kind: Widget}]
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: knob}}
---
apiVersion: apps.kruise.io/v1alpha1
kind: UnitedDeployment
metadata: {name: cache, namespace: shop}
spec:
  replicas: 4
  template: {deploymentTemplate: {}}
  topology: {subsets: [{name: a}, {name: b}]}
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {name: edge, namespace: shop, labels: {env: prod}}
status: {ready: true}
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: base}
spec:
  clusterSelector: {matchLabels: {env: prod}}
  policyRefs: [{kind: Secret, name: "addons-{{ .Cluster.metadata.name }}"}]
---
apiVersion: v1
kind: Secret
metadata: {name: addons-edge, namespace: shop}
type: addons.projectsveltos.io/cluster-profile
stringData:
  account.yaml: "{apiVersion: v1, kind: ServiceAccount, metadata: {name: agent, namespace: tools}}"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: policies}
rules:
  - apiGroups: [cluster.karmada.io, policy.karmada.io, config.projectsveltos.io, lib.projectsveltos.io]
    resources: ["*"]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: policies}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: policies}
subjects: [{kind: User, name: limited}]
