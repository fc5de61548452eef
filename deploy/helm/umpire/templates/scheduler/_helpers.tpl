{{- define "umpire.scheduler.fullname" -}}
{{- include "umpire.fullname" . | trunc 53 | trimSuffix "-" }}-scheduler
{{- end }}

{{/* The name differs from the server's, so that the server's Services do not select these Pods. */}}
{{- define "umpire.scheduler.selector" -}}
app.kubernetes.io/name: umpire-scheduler
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "umpire.scheduler.labels" -}}
{{ include "umpire.scheduler.selector" . }}
{{ include "umpire.chartLabels" . }}
{{- end }}

{{- define "umpire.scheduler.metadata" -}}
name: {{ include "umpire.scheduler.fullname" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "umpire.scheduler.labels" . | nindent 2 }}
{{- end }}

{{/* Not empty if the scheduler calls the server with a token of its own ServiceAccount. */}}
{{- define "umpire.scheduler.projectsToken" -}}
{{- if include "umpire.scheduler.callsServer" . -}}
  {{- if and .Values.auth.tokenReview.enabled (not .Values.scheduler.server.tokenSecret) }}true{{ end -}}
{{- end -}}
{{- end }}
