# Scrape umpire as job="umpire". docs/runbook.md has an entry for each alert.
groups:
  - name: umpire
    rules:
      - alert: UmpireDown
        expr: max by (job, namespace) (up{job="umpire"}) == 0 or absent(up{job="umpire"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No umpire replica can be scraped."
          runbook: docs/runbook.md#umpiredown

      - alert: UmpireReplicaDown
        expr: up{job="umpire"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."
          runbook: docs/runbook.md#umpirereplicadown

      - alert: UmpireRestarting
        expr: changes(process_start_time_seconds{job="umpire"}[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} restarted {{ $value }} times in 30 minutes."
          runbook: docs/runbook.md#umpirerestarting

      - alert: UmpireMixedVersions
        expr: count by (job, namespace) (count by (job, namespace, version) (umpire_build_info{job="umpire"})) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Replicas run {{ $value }} versions, which may answer differently."
          runbook: docs/runbook.md#umpiremixedversions

      - alert: UmpireInternalErrors
        expr: sum by (job, namespace, method) (increase(umpire_requests_total{job="umpire", code="Internal"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.method }} failed with an internal error."
          runbook: docs/runbook.md#umpireinternalerrors

      - alert: UmpireCallsUnavailable
        expr: sum by (job, namespace, method) (rate(umpire_requests_total{job="umpire", code="Unavailable"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.method }} keeps failing because the API server or the database does not answer."
          runbook: docs/runbook.md#umpirecallsunavailable

      # It lists the methods that are not one quick decision, so that a new decision is included without a change.
      - alert: UmpireSlowDecisions
        expr: |
          histogram_quantile(0.99, sum by (job, namespace, method, le) (rate(
            umpire_request_duration_seconds_bucket{job="umpire",
              method!~"Plan|ScheduleFleet|BatchDecide|StreamDecide|ListDecisions|GetDecision|CountDecisions|WatchDecisions|ListPlacements|SummarizePlacements|ForgetSubject"}[5m]
          ))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of calls to {{ $labels.method }} take more than 250 ms."
          runbook: docs/runbook.md#umpireslowdecisions

      - alert: UmpireShedding
        expr: sum by (job, namespace, class) (rate(umpire_shed_total{job="umpire"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Calls of class {{ $labels.class }} are being rejected because of overload."
          runbook: docs/runbook.md#umpireshedding

      - alert: UmpireCallsDenied
        expr: sum by (job, namespace, code) (rate(umpire_requests_total{job="umpire", code=~"Unauthenticated|PermissionDenied"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Calls keep failing as {{ $labels.code }}."
          runbook: docs/runbook.md#umpirecallsdenied

      - alert: UmpireDecisionsRefused
        expr: |
          sum by (job, namespace, kind) (rate(umpire_decisions_total{job="umpire", outcome="refused"}[5m]))
          / sum by (job, namespace, kind) (rate(umpire_decisions_total{job="umpire"}[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.kind }} decisions are refused."
          runbook: docs/runbook.md#umpiredecisionsrefused

      - alert: UmpireHistoryStalled
        expr: umpire_history_queue_bytes{job="umpire"} > 0 and rate(umpire_history_written_total{job="umpire"}[5m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write to its history {{ $labels.sink }}."
          runbook: docs/runbook.md#umpirehistorystalled

      - alert: UmpireHistoryDropping
        expr: increase(umpire_history_dropped_total{job="umpire"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} dropped records for its history {{ $labels.sink }}."
          runbook: docs/runbook.md#umpirehistorydropping

      - alert: UmpireStateStalled
        expr: umpire_state_queue_bytes{job="umpire"} > 0 and rate(umpire_state_written_total{job="umpire"}[5m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write the current state."
          runbook: docs/runbook.md#umpirestatestalled

      - alert: UmpireStateDropping
        expr: increase(umpire_state_dropped_total{job="umpire"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} dropped answers, so some rows of the current state are out of date."
          runbook: docs/runbook.md#umpirestatedropping

      - alert: UmpireReloadFailing
        expr: umpire_reload_failing{job="umpire"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reload {{ $labels.what }}, and uses the last good files."
          runbook: docs/runbook.md#umpirereloadfailing

      - alert: UmpireCertificateExpiring
        expr: umpire_tls_certificate_expiry_timestamp_seconds{job="umpire"} - time() < 7 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.instance }} has less than 7 days left."
          runbook: docs/runbook.md#umpirecertificateexpiring
