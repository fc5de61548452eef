# Load this file only where umpire-scheduler runs, and scrape it as job="umpire-scheduler".
# docs/runbook.md has an entry for each alert.
groups:
  - name: umpire-scheduler
    rules:
      - alert: UmpireSchedulerDown
        expr: max by (job, namespace) (up{job="umpire-scheduler"}) == 0 or absent(up{job="umpire-scheduler"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No umpire-scheduler replica can be scraped."
          runbook: docs/runbook.md#umpireschedulerdown

      # Shadow mode has no lease, and no such series.
      - alert: UmpireSchedulerNoLeader
        expr: max by (job, namespace, name) (leader_election_master_status{job="umpire-scheduler"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No replica holds the lease {{ $labels.name }}."
          runbook: docs/runbook.md#umpireschedulernoleader

      # An idle scheduler makes no pass, so the time since the last one would say nothing.
      - alert: UmpireSchedulerStalled
        expr: workqueue_longest_running_processor_seconds{job="umpire-scheduler", name="scheduler"} > 600
        labels: {severity: critical}
        annotations:
          summary: "A pass of {{ $labels.instance }} has run for over 10 minutes."
          runbook: docs/runbook.md#umpireschedulerstalled

      - alert: UmpireSchedulerWritesFailing
        expr: >-
          sum by (job, namespace, result)
          (rate(umpire_scheduler_writes_total{job="umpire-scheduler", result=~"refused|unknown"}[10m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Patches of bindings keep ending as {{ $labels.result }}."
          runbook: docs/runbook.md#umpireschedulerwritesfailing

      - alert: UmpireSchedulerBindingsWaiting
        expr: sum by (job, namespace, reason) (umpire_scheduler_bindings{job="umpire-scheduler", reason!="Success"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} bindings are {{ $labels.reason }}."
          runbook: docs/runbook.md#umpireschedulerbindingswaiting
