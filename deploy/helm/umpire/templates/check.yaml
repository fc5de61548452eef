{{- /* Renders nothing. It refuses values that do not work together, whichever parts are installed. */ -}}
{{- $server := include "umpire.server.enabled" . -}}
{{- $scheduler := or (include "umpire.scheduler.enabled" .) (include "umpire.rbacOnly" .) -}}
{{- if not (or $server $scheduler) -}}
  {{- fail "server.enabled: is off, and so is scheduler.enabled, which leaves nothing to install" -}}
{{- end -}}
{{- if $server }}{{ include "umpire.server.check" . }}{{ end -}}
{{- if $scheduler }}{{ include "umpire.scheduler.check" . }}{{ end -}}
{{- range list "app.kubernetes.io/name" "app.kubernetes.io/instance" "app.kubernetes.io/managed-by" "helm.sh/chart" -}}
  {{- if hasKey ($.Values.podLabels | default dict) . -}}
    {{- fail (printf "podLabels: %s is set by the chart" .) -}}
  {{- end -}}
{{- end -}}
