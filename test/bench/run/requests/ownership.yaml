# Two Sveltos profiles want one ConfigMap. The lower tier wins.
subject: configmap/shop/limits
resource: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: limits}
holder: {apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, name: base, tier: "100"}
claims:
  - {apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, name: hotfix, tier: 50}
  - {apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, name: canary, tier: 80}
