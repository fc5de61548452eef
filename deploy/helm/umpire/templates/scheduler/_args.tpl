{{- define "umpire.scheduler.args" -}}
{{- $tls := include "umpire.tlsSecret" . -}}
- --metrics-addr=:7610
- --health-addr=:7611
- --log-level={{ .Values.logLevel }}
{{- with .Values.scheduler }}
{{- if .kubeconfig.secret }}
- --kubeconfig=/etc/umpire/karmada/{{ .kubeconfig.key }}
{{- end }}
- --scheduler-name={{ .name }}
- --ready-timeout={{ .readyTimeout }}
- --summary-lag={{ .summaryLag }}
- --max-moves={{ int .maxMoves }}
{{- if .preempt }}
- --preempt
{{- end }}
{{- if .shadow }}
- --shadow
{{- else }}
- --leader-elect-namespace={{ .leaseNamespace }}
{{- end }}
{{- if .server.enabled }}
- --server={{ include "umpire.fullname" $ }}-headless.{{ $.Release.Namespace }}.svc:7600
{{- if $tls }}
- --ca-file=/etc/umpire/server-ca/ca.crt
{{- end }}
{{- if not $.Values.auth.insecure }}
- --bearer-token-file=/etc/umpire/server-token/token
{{- if not $tls }}
- --plaintext-token
{{- end }}
{{- end }}
{{- end }}
{{- range .extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}
{{- end }}
