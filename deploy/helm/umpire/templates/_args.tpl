{{- define "umpire.args" -}}
- serve
- --grpc-addr=:7600
- --http-addr=:7601
- --log-level={{ .Values.logLevel }}
- --max-in-flight={{ int .Values.maxInFlight }}
- --memory-limit={{ .Values.memoryLimit }}
- --shutdown-timeout={{ int .Values.shutdown.timeoutSeconds }}s
{{- with int .Values.shutdown.delaySeconds }}
- --shutdown-delay={{ . }}s
{{- end }}
{{- if include "umpire.tlsSecret" . }}
- --tls-cert=/etc/umpire/tls/tls.crt
- --tls-key=/etc/umpire/tls/tls.key
{{- end }}
{{- if .Values.tls.clientCASecret }}
- --tls-client-ca=/etc/umpire/client-ca/ca.crt
{{- end }}
{{- with .Values.auth }}
{{- if .tokenReview.enabled }}
- --token-review
- {{ printf "--token-review-audience=%s" .tokenReview.audience | quote }}
{{- end }}
{{- if .tokenSecret }}
- --token-file=/etc/umpire/tokens/tokens
{{- end }}
{{- range .allowDecide }}
- {{ printf "--allow-decide=%s" . | quote }}
{{- end }}
{{- range .allowHistory }}
- {{ printf "--allow-history=%s" . | quote }}
{{- end }}
{{- if .openMetrics }}
- --open-metrics
{{- end }}
{{- if .insecure }}
- --insecure
{{- end }}
{{- end }}
{{- if include "umpire.scheduler.projectsToken" . }}
- --allow-decide=system:serviceaccount:{{ .Release.Namespace }}:{{ include "umpire.scheduler.fullname" . }}
{{- end }}
{{- with .Values.history }}
{{- if .enabled }}
- --history-record={{ .record }}
{{- with .stateRetention }}
- --state-retention={{ . }}
{{- end }}
{{- else }}
- --history=off
{{- end }}
{{- if .postgres.secret }}
- --history-retention={{ .postgres.retention }}
{{- end }}
{{- end }}
{{- with .Values.otlpEndpoint }}
- {{ printf "--otlp-endpoint=%s" . | quote }}
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}
