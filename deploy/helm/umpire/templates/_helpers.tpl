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
{{ include "umpire.chartLabels" . }}
{{- end }}

{{- define "umpire.chartLabels" -}}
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

{{/*
The parts of a release. Each is empty if the part is left out.
After helm upgrade --reuse-values from a chart with no scheduler, the values lack both server and scheduler.
*/}}
{{- define "umpire.rbacOnly" -}}
{{- if ((.Values.scheduler).rbac).only }}true{{ end -}}
{{- end }}

{{- define "umpire.server.enabled" -}}
{{- if and (dig "enabled" true (.Values.server | default dict)) (not (include "umpire.rbacOnly" .)) }}true{{ end -}}
{{- end }}

{{- define "umpire.scheduler.enabled" -}}
{{- if and (.Values.scheduler).enabled (not (include "umpire.rbacOnly" .)) }}true{{ end -}}
{{- end }}

{{- define "umpire.scheduler.callsServer" -}}
{{- if and (include "umpire.scheduler.enabled" .) .Values.scheduler.server.enabled }}true{{ end -}}
{{- end }}
