{{/* The scheduler's volumes by name. Each is mounted at /etc/umpire/NAME. */}}
{{- define "umpire.scheduler.volumes" -}}
{{- $tls := include "umpire.tlsSecret" . -}}
{{- with .Values.scheduler }}
{{- if .kubeconfig.secret }}
karmada:
  secret: {secretName: {{ quote .kubeconfig.secret }}}
{{- end }}
{{- if and .server.enabled $tls }}
{{- /* The Secret may hold the server's key too, which the scheduler must not have. */}}
server-ca:
  secret:
    secretName: {{ .server.caSecret | default $tls | quote }}
    items: [{key: ca.crt, path: ca.crt}]
{{- end }}
{{- if include "umpire.scheduler.projectsToken" $ }}
server-token:
  projected:
    sources:
      - serviceAccountToken: {audience: {{ quote $.Values.auth.tokenReview.audience }}, path: token}
{{- else if .server.tokenSecret }}
server-token:
  secret:
    secretName: {{ quote .server.tokenSecret }}
    items: [{key: token, path: token}]
{{- end }}
{{- end }}
{{- end }}
