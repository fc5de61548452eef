{{- if include "umpire.server.enabled" . -}}
{{- /* A service mesh assumes that a port named grpc or http is unencrypted, unless appProtocol says otherwise. */ -}}
{{- $appProtocol := ternary "" ", appProtocol: tls" (empty (include "umpire.tlsSecret" .)) -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "umpire.metadata" . | nindent 2 }}
    app.kubernetes.io/component: api
spec:
  {{- if include "umpire.memoryHistory" . }}
  # Each replica has its own history, so a reader's pages must all come from one.
  sessionAffinity: ClientIP
  {{- else }}
  sessionAffinity: None
  {{- end }}
  selector:
    {{- include "umpire.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 7600, targetPort: grpc{{ $appProtocol }}}
    - {name: http, port: 7601, targetPort: http{{ $appProtocol }}}
---
# Resolves to every ready replica, so that a gRPC client balances its calls over them.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "umpire.fullname" . }}-headless
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "umpire.labels" . | nindent 4 }}
    app.kubernetes.io/component: headless
spec:
  clusterIP: None
  selector:
    {{- include "umpire.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 7600, targetPort: grpc{{ $appProtocol }}}
{{- end }}
