{{- if and (include "umpire.server.enabled" .) .Values.tls.certManager.enabled }}
{{- $name := include "umpire.fullname" . }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "umpire.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "umpire.tlsSecret" . }}
  issuerRef:
    {{- toYaml .Values.tls.certManager.issuerRef | nindent 4 }}
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  usages: [digital signature, server auth]
  dnsNames:
    {{- range list $name (printf "%s-headless" $name) }}
    - {{ quote . }}
    - {{ . }}.{{ $.Release.Namespace }}
    - {{ . }}.{{ $.Release.Namespace }}.svc
    - {{ . }}.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}
    {{- end }}
    {{- range .Values.tls.certManager.extraDNSNames }}
    - {{ quote . }}
    {{- end }}
{{- end }}
