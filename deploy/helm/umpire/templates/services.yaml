{{- /* A mesh takes a port named grpc or http for plain text, unless told otherwise. */ -}}
{{- $opaque := ternary "" ", appProtocol: tls" (empty (include "umpire.tlsSecret" .)) -}}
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
    - {name: grpc, port: 7600, targetPort: grpc{{ $opaque }}}
    - {name: http, port: 7601, targetPort: http{{ $opaque }}}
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
    - {name: grpc, port: 7600, targetPort: grpc{{ $opaque }}}
