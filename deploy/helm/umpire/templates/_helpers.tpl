{{/* At most 54 characters, so that -headless fits in a Service's name. */}}
{{- define "umpire.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-umpire" .Release.Name) (contains "umpire" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 54 | trimSuffix "-" -}}
{{- end }}

{{- define "umpire.selector" -}}
app.kubernetes.io/name: umpire
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "umpire.labels" -}}
{{ include "umpire.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "umpire.metadata" -}}
name: {{ include "umpire.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "umpire.labels" . | nindent 2 }}
{{- end }}

{{/* The Secret with the server's certificate; empty without TLS. */}}
{{- define "umpire.tlsSecret" -}}
{{- ternary (printf "%s-tls" (include "umpire.fullname" .)) .Values.tls.secret .Values.tls.certManager.enabled -}}
{{- end }}

{{/* Not empty if each replica keeps a history of its own. */}}
{{- define "umpire.memoryHistory" -}}
{{- if and .Values.history.enabled (not .Values.history.postgres.secret) }}true{{ end -}}
{{- end }}
