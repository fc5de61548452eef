{{- if and (include "umpire.server.enabled" .) .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "umpire.fullname" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (dict) (.Values.serviceMonitor.labels | default dict) (include "umpire.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  # Gives job="umpire", which the alerts and the Grafana dashboard select.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "umpire.selector" . | nindent 6 }}
      app.kubernetes.io/component: api
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- with .Values.serviceMonitor.tokenSecret }}
      authorization:
        credentials: {name: {{ quote . }}, key: token}
      {{- end }}
      {{- with include "umpire.tlsSecret" . }}
      scheme: https
      tlsConfig:
        serverName: {{ include "umpire.fullname" $ }}.{{ $.Release.Namespace }}.svc
        ca:
          secret: {name: {{ $.Values.serviceMonitor.caSecret | default . | quote }}, key: ca.crt}
      {{- end }}
{{- end }}
