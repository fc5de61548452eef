{{- if include "umpire.server.enabled" . -}}
{{- $tls := include "umpire.tlsSecret" . -}}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $tls) -}}
{{- $secrets := dict -}}
{{- range $name, $secret := dict "tls" $tls "client-ca" .Values.tls.clientCASecret "tokens" .Values.auth.tokenSecret -}}
  {{- if $secret }}{{ $_ := set $secrets $name $secret }}{{ end -}}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "umpire.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicas }}
  {{- end }}
  # Gives callers time to find a new replica before the next old one stops.
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "umpire.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "umpire.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "umpire.fullname" . | quote }}
      automountServiceAccountToken: {{ .Values.auth.tokenReview.enabled }}
      terminationGracePeriodSeconds: {{ add .Values.shutdown.timeoutSeconds 5 }}
      containers:
        - name: umpire
          {{- include "umpire.container" . | nindent 10 }}
          args:
            {{- include "umpire.args" . | nindent 12 }}
          {{- if or .Values.history.postgres.secret .Values.extraEnv }}
          env:
            {{- if .Values.history.postgres.secret }}
            - name: UMPIRE_HISTORY
              valueFrom:
                secretKeyRef:
                  name: {{ quote .Values.history.postgres.secret }}
                  key: {{ quote .Values.history.postgres.key }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 7600}
            - {name: http, containerPort: 7601}
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- if or $secrets .Values.extraVolumeMounts }}
          # Mount whole folders, because the kubelet never updates a file that is mounted by subPath.
          volumeMounts:
            {{- range $name, $_ := $secrets }}
            - {name: {{ $name }}, mountPath: /etc/umpire/{{ $name }}, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
      {{- if or $secrets .Values.extraVolumes }}
      volumes:
        {{- range $name, $secret := $secrets }}
        - name: {{ $name }}
          secret:
            secretName: {{ quote $secret }}
            {{- if eq $name "client-ca" }}
            # The Secret may hold the authority's key too, which the server must not have.
            items: [{key: ca.crt, path: ca.crt}]
            {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
      {{- include "umpire.pod" . | nindent 6 }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- include "umpire.spread" (include "umpire.selector" .) | nindent 8 }}
        {{- end }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
