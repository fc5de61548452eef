{{- if include "umpire.scheduler.enabled" . }}
{{- $scheduler := .Values.scheduler }}
{{- $volumes := include "umpire.scheduler.volumes" . | fromYaml }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "umpire.scheduler.metadata" . | nindent 2 }}
spec:
  {{- /* In shadow mode there is no leader, so a second replica would report everything again. */}}
  replicas: {{ ternary (min 1 $scheduler.replicas) (int $scheduler.replicas) $scheduler.shadow }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "umpire.scheduler.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "umpire.scheduler.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "umpire.scheduler.fullname" . | quote }}
      automountServiceAccountToken: {{ $scheduler.inCluster }}
      containers:
        - name: umpire-scheduler
          {{- include "umpire.container" . | nindent 10 }}
          command: [/umpire-scheduler]
          args:
            {{- include "umpire.scheduler.args" . | nindent 12 }}
          env:
            - {name: GOMEMLIMIT, value: {{ $scheduler.memoryLimit }}B}
            {{- with $scheduler.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 7610}
            - {name: health, containerPort: 7611}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          {{- with $scheduler.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- if or $volumes $scheduler.extraVolumeMounts }}
          volumeMounts:
            {{- range $name, $_ := $volumes }}
            - {name: {{ $name }}, mountPath: /etc/umpire/{{ $name }}, readOnly: true}
            {{- end }}
            {{- with $scheduler.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
      {{- if or $volumes $scheduler.extraVolumes }}
      volumes:
        {{- range $name, $source := $volumes }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
        {{- with $scheduler.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
      {{- include "umpire.pod" . | nindent 6 }}
      topologySpreadConstraints:
        {{- include "umpire.spread" (include "umpire.scheduler.selector" .) | nindent 8 }}
      {{- with $scheduler.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
