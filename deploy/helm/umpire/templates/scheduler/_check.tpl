{{/* Refuses values of the scheduler that are each valid but do not work together. */}}
{{- define "umpire.scheduler.check" -}}
{{- $auth := .Values.auth -}}
{{- with .Values.scheduler -}}
{{- if and .preempt (not (int .maxMoves)) -}}
  {{- fail "scheduler.preempt: needs scheduler.maxMoves above 0" -}}
{{- end -}}
{{- if eq .name "default-scheduler" -}}
  {{- fail "scheduler.name: default-scheduler is Karmada's own, and both would write its bindings; set scheduler.shadow to compare them" -}}
{{- end -}}
{{- if eq .name "karmada" -}}
  {{- fail "scheduler.name: karmada would take the lease karmada-scheduler from Karmada's own scheduler" -}}
{{- end -}}
{{- if and .inCluster (or .kubeconfig.secret .rbac.only .rbac.user) -}}
  {{- fail "scheduler.inCluster: uses the Pod's ServiceAccount, so leave scheduler.kubeconfig.secret, scheduler.rbac.only and scheduler.rbac.user unset" -}}
{{- end -}}
{{- if not (or .inCluster .kubeconfig.secret .rbac.only) -}}
  {{- fail "scheduler.kubeconfig.secret: is required; name a Secret with a kubeconfig for the Karmada API server, or set scheduler.inCluster if Karmada's APIs are in this cluster" -}}
{{- end -}}
{{- range .extraArgs -}}
  {{- if regexMatch "^--(shadow|scheduler-name|leader-elect|leader-elect-namespace)(=|$)" . -}}
    {{- fail (printf "scheduler.extraArgs: %s must agree with the role and the replicas, so the chart sets it from scheduler.shadow, scheduler.name and scheduler.leaseNamespace" .) -}}
  {{- end -}}
{{- end -}}
{{- if and (or .server.tokenSecret .server.caSecret) (not .server.enabled) -}}
  {{- fail "scheduler.server: tokenSecret and caSecret need scheduler.server.enabled" -}}
{{- end -}}
{{- if include "umpire.scheduler.callsServer" $ -}}
  {{- if not (include "umpire.server.enabled" $) -}}
    {{- fail "scheduler.server.enabled: needs server.enabled; for another server, put --server in scheduler.extraArgs" -}}
  {{- end -}}
  {{- if not (or $auth.insecure $auth.tokenReview.enabled .server.tokenSecret) -}}
    {{- fail "scheduler.server: every call would be denied; set auth.tokenReview.enabled, or both scheduler.server.tokenSecret and auth.tokenSecret" -}}
  {{- end -}}
  {{- if and .server.tokenSecret (not $auth.tokenSecret) -}}
    {{- fail "scheduler.server.tokenSecret: needs auth.tokenSecret, which must list the token" -}}
  {{- end -}}
  {{- if and .server.caSecret (not (include "umpire.tlsSecret" $)) -}}
    {{- fail "scheduler.server.caSecret: needs tls.secret or tls.certManager.enabled" -}}
  {{- end -}}
{{- end -}}
{{- end -}}
{{- end }}
