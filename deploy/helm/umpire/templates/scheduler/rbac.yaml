{{- /* What the scheduler may do in the Karmada API server. */ -}}
{{- if or (include "umpire.rbacOnly" .) (and (include "umpire.scheduler.enabled" .) .Values.scheduler.inCluster) }}
{{- $scheduler := .Values.scheduler }}
{{- $account := include "umpire.scheduler.fullname" . }}
{{- /* None of these is in the release's namespace, so their name includes it. */}}
{{- $name := printf "umpire:%s:%s" .Release.Namespace $account }}
{{- $labels := include "umpire.scheduler.labels" . }}
{{- $subject := dict "kind" "ServiceAccount" "name" $account "namespace" .Release.Namespace }}
{{- with $scheduler.rbac.user }}
  {{- $subject = dict "apiGroup" "rbac.authorization.k8s.io" "kind" "User" "name" . }}
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- $labels | nindent 4 }}
rules:
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings, clusterresourcebindings]
    verbs: [list, watch]
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [list, watch]
  - apiGroups: [policy.karmada.io]
    resources: [propagationpolicies, clusterpropagationpolicies]
    verbs: [list, watch]
  {{- if not $scheduler.shadow }}
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings, resourcebindings/status, clusterresourcebindings, clusterresourcebindings/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
  labels:
    {{- $labels | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }}}
subjects:
  {{- list $subject | toYaml | nindent 2 }}
{{- if not $scheduler.shadow }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $scheduler.leaseNamespace }}
  labels:
    {{- $labels | nindent 4 }}
rules:
  # RBAC cannot limit create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $scheduler.name }}-scheduler]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $scheduler.leaseNamespace }}
  labels:
    {{- $labels | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote $name }}}
subjects:
  {{- list $subject | toYaml | nindent 2 }}
{{- end }}
{{- end }}
