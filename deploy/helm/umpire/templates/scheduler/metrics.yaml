{{- if include "umpire.scheduler.enabled" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "umpire.scheduler.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "umpire.scheduler.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 7610, targetPort: metrics}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "umpire.scheduler.fullname" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) (.Values.serviceMonitor.labels | default dict) (include "umpire.scheduler.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  # Gives job="umpire-scheduler", which the alerts select.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "umpire.scheduler.selector" . | nindent 6 }}
  endpoints:
    - {port: metrics, path: /metrics, interval: {{ .Values.serviceMonitor.interval }}}
{{- end }}
{{- end }}
