{{/* Refuses values of the server that are each valid but do not work together. */}}
{{- define "umpire.server.check" -}}
{{- $tls := include "umpire.tlsSecret" . -}}
{{- with .Values -}}
{{- $authenticates := or .auth.tokenReview.enabled .auth.tokenSecret .tls.clientCASecret -}}
{{- if not (or $authenticates .auth.insecure) -}}
  {{- fail "auth: no caller could authenticate; set auth.tokenReview.enabled, auth.tokenSecret or tls.clientCASecret, or set auth.insecure to allow anyone" -}}
{{- end -}}
{{- if and .auth.insecure (or $authenticates .auth.allowDecide .auth.allowHistory) -}}
  {{- fail "auth.insecure: allows anyone, so turn off auth.tokenReview.enabled and leave auth.tokenSecret, auth.allowDecide, auth.allowHistory and tls.clientCASecret empty" -}}
{{- end -}}
{{- if and .tls.secret .tls.certManager.enabled -}}
  {{- fail "tls.secret: cannot be set with tls.certManager.enabled, which makes its own Secret" -}}
{{- end -}}
{{- if and .tls.certManager.enabled (not .tls.certManager.issuerRef.name) -}}
  {{- fail "tls.certManager.issuerRef.name: is required with tls.certManager.enabled" -}}
{{- end -}}
{{- if and .tls.clientCASecret (not $tls) -}}
  {{- fail "tls.clientCASecret: needs tls.secret or tls.certManager.enabled" -}}
{{- end -}}
{{- if and .history.postgres.secret (not .history.enabled) -}}
  {{- fail "history.postgres.secret: needs history.enabled" -}}
{{- end -}}
{{- if lt (int .shutdown.timeoutSeconds) (mul 2 .shutdown.delaySeconds) -}}
  {{- fail "shutdown.timeoutSeconds: must be at least twice shutdown.delaySeconds, to leave time to drain" -}}
{{- end -}}
{{- if .autoscaling.enabled -}}
  {{- if gt (int .autoscaling.minReplicas) (int .autoscaling.maxReplicas) -}}
    {{- fail "autoscaling.minReplicas: must not be above autoscaling.maxReplicas" -}}
  {{- end -}}
  {{- if not (dig "requests" "cpu" "" (.resources | default dict)) -}}
    {{- fail "resources.requests.cpu: is required with autoscaling.enabled" -}}
  {{- end -}}
{{- end -}}
{{- if and .serviceMonitor.enabled (not (or .auth.openMetrics .auth.insecure (and .serviceMonitor.tokenSecret .auth.tokenSecret))) -}}
  {{- fail "serviceMonitor: every scrape would be denied; set auth.openMetrics, or both serviceMonitor.tokenSecret and auth.tokenSecret" -}}
{{- end -}}
{{- end -}}
{{- end }}
