{{- if include "umpire.server.enabled" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "umpire.metadata" . | nindent 2 }}
automountServiceAccountToken: false
{{- if .Values.auth.tokenReview.enabled }}
{{- /* These are cluster-wide, so their name includes the namespace. */}}
{{- $name := printf "umpire:%s:%s" .Release.Namespace (include "umpire.fullname" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "umpire.labels" . | nindent 4 }}
rules:
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "umpire.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "umpire.fullname" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- end }}
