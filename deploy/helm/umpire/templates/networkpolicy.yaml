{{- if and (include "umpire.server.enabled" .) .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "umpire.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "umpire.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  {{- /* A rule with no peers would allow everyone, so a port with no peers gets no rule. */}}
  {{- $rules := list }}
  {{- range $port, $peers := dict "grpc" .Values.networkPolicy.grpcFrom "http" .Values.networkPolicy.httpFrom }}
    {{- if $peers }}{{ $rules = append $rules (dict "ports" (list (dict "port" $port)) "from" $peers) }}{{ end }}
  {{- end }}
  {{- if include "umpire.scheduler.callsServer" . }}
    {{- $scheduler := dict "podSelector" (dict "matchLabels" (include "umpire.scheduler.selector" . | fromYaml)) }}
    {{- $rules = append $rules (dict "ports" (list (dict "port" "grpc")) "from" (list $scheduler)) }}
  {{- end }}
  ingress:
    {{- toYaml $rules | nindent 4 }}
{{- end }}
