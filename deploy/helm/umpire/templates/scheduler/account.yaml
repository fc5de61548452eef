{{- $inKarmada := and (include "umpire.rbacOnly" .) (not .Values.scheduler.rbac.user) -}}
{{- if or $inKarmada (include "umpire.scheduler.enabled" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "umpire.scheduler.metadata" . | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
{{- if $inKarmada }}
---
# Karmada's kube-controller-manager adds token and ca.crt. deploy/karmada-kubeconfig.tmpl makes a kubeconfig of them.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  {{- include "umpire.scheduler.metadata" . | nindent 2 }}
  annotations:
    kubernetes.io/service-account.name: {{ include "umpire.scheduler.fullname" . | quote }}
    umpire/url: {{ quote .Values.scheduler.rbac.url }}
{{- end }}
