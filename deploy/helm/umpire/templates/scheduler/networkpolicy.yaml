{{- if and (include "umpire.scheduler.enabled" .) .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "umpire.scheduler.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "umpire.scheduler.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- with .Values.networkPolicy.httpFrom }}
  ingress:
    - ports: [{port: metrics}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
{{- end }}
