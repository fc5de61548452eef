{{- define "umpire.scheduler.notes" -}}
{{- with .Values.scheduler -}}
{{- if .shadow -}}
umpire-scheduler is in shadow mode. It reports on the bindings of Karmada's own scheduler, and writes nothing.
{{- else -}}
umpire-scheduler schedules the bindings whose policy has schedulerName: {{ .name }}.
{{- end }}

  kubectl -n {{ $.Release.Namespace }} logs -l app.kubernetes.io/name=umpire-scheduler --prefix --tail 100
{{- if not .inCluster }}

Its role must be in the Karmada API server. Install the chart there too, with the same values and
scheduler.rbac.only=true. Upgrade that release when scheduler.shadow, scheduler.name or scheduler.leaseNamespace changes.
{{- end }}
{{- end }}
{{- end }}

{{- define "umpire.scheduler.rbacNotes" -}}
{{- $account := include "umpire.scheduler.fullname" . -}}
{{- with .Values.scheduler -}}
{{ .rbac.user | default (printf "The ServiceAccount %s" $account) }} may now read bindings, clusters and policies
{{- if .shadow }}, and write nothing.{{ else }}, and schedule bindings.{{ end }}
{{- if not .rbac.user }}

To give its token to the cluster that runs the scheduler:

  kubectl --kubeconfig KARMADA -n {{ $.Release.Namespace }} get secret {{ $account }} -o go-template-file=deploy/karmada-kubeconfig.tmpl |
    kubectl -n NAMESPACE create secret generic {{ .kubeconfig.secret | default "umpire-karmada" }} --from-file={{ .kubeconfig.key }}=/dev/stdin
{{- end }}
{{- end }}
{{- end }}
