{{- define "umpire.server.notes" -}}
{{- $name := include "umpire.fullname" . -}}
{{- $namespace := .Release.Namespace -}}
{{- $tls := include "umpire.tlsSecret" . -}}
{{- $scheme := ternary "http" "https" (empty $tls) -}}
{{- $auth := .Values.auth -}}
umpire serves at:

  gRPC  {{ $name }}-headless.{{ $namespace }}.svc:7600
  HTTP  {{ $scheme }}://{{ $name }}.{{ $namespace }}.svc:7601
{{- if $auth.insecure }}

Authentication is off: anyone who reaches these ports can decide and read the whole history.
{{- else if not (or $auth.allowDecide $auth.tokenSecret (include "umpire.scheduler.callsServer" .)) }}

Nobody may decide yet.
{{- end }}
{{- if $auth.tokenReview.enabled }}

To allow a caller, run this. The new list replaces the old one.

  helm upgrade {{ .Release.Name }} deploy/helm/umpire -n {{ $namespace }} --reuse-values \
    --set 'auth.allowDecide={ {{- append ($auth.allowDecide | default list) "system:serviceaccount:NAMESPACE:NAME" | join "," -}} }'

Mount this volume in its Pod, and give the file to client.WithTokenFile:

  - name: umpire-token
    projected:
      sources:
        - serviceAccountToken: {audience: {{ quote $auth.tokenReview.audience }}, path: token}
{{- end }}
{{- if and (not $tls) (not $auth.insecure) }}

TLS is off, so tokens cross the network unencrypted, and Go clients need client.WithPlaintextToken().
Unless a service mesh encrypts this traffic, set tls.certManager.enabled or tls.secret.
{{- end }}

To open the dashboard at {{ $scheme }}://localhost:7601:

  kubectl -n {{ $namespace }} port-forward service/{{ $name }} 7601
{{- if $auth.tokenReview.enabled }}

Sign in with the token of a ServiceAccount that is in auth.allowHistory:

  kubectl -n NAMESPACE create token NAME --audience {{ $auth.tokenReview.audience }}
{{- else if $auth.tokenSecret }}

Sign in with a token from the Secret {{ $auth.tokenSecret }} that may read history.
{{- end }}
{{- if include "umpire.memoryHistory" . }}

History is in memory, and is lost when a replica stops.
{{- if or .Values.autoscaling.enabled (gt (int .Values.replicas) 1) }}
Each replica has its own, so the dashboard shows only the decisions of the one that you reach.
{{- end }}
Set history.postgres.secret for one shared history that survives restarts.
{{- end }}
{{- end }}
