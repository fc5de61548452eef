# promtool test rules scheduler-alerts_test.yaml
rule_files: [scheduler-alerts.yaml]
evaluation_interval: 1m
tests:
  - name: "UmpireSchedulerDown: it fires only when no replica is up"
    interval: 1m
    input_series:
      - {series: 'up{job="umpire-scheduler", instance="a"}', values: 0x30}
      - {series: 'up{job="umpire-scheduler", instance="b"}', values: 1x9 0x20}
    alert_rule_test:
      - {alertname: UmpireSchedulerDown, eval_time: 14m, exp_alerts: []}
      - alertname: UmpireSchedulerDown
        eval_time: 16m
        exp_alerts: &down
          - exp_labels: {severity: critical, job: umpire-scheduler}
            exp_annotations:
              summary: "No umpire-scheduler replica can be scraped."
              runbook: docs/runbook.md#umpireschedulerdown

  - name: "UmpireSchedulerDown: only the server is a target"
    interval: 1m
    input_series:
      - {series: 'up{job="umpire", instance="a"}', values: 1x10}
    alert_rule_test:
      - {alertname: UmpireSchedulerDown, eval_time: 6m, exp_alerts: *down}

  - name: "UmpireSchedulerNoLeader: a change of leader does not fire"
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{job="umpire-scheduler", name="x", instance="a"}', values: 1x4 0x30}
      - {series: 'leader_election_master_status{job="umpire-scheduler", name="x", instance="b"}', values: 0x6 1x7 0x20}
    alert_rule_test:
      - {alertname: UmpireSchedulerNoLeader, eval_time: 6m, exp_alerts: []}
      - {alertname: UmpireSchedulerNoLeader, eval_time: 14m, exp_alerts: []}
      - alertname: UmpireSchedulerNoLeader
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: critical, job: umpire-scheduler, name: x}
            exp_annotations:
              summary: "No replica holds the lease x."
              runbook: docs/runbook.md#umpireschedulernoleader

  - name: "UmpireSchedulerStalled: a long pass that ends does not fire"
    interval: 1m
    input_series:
      - series: 'workqueue_longest_running_processor_seconds{job="umpire-scheduler", name="scheduler", instance="a"}'
        values: 0+60x5 0+60x20
    alert_rule_test:
      - {alertname: UmpireSchedulerStalled, eval_time: 5m, exp_alerts: []}
      - alertname: UmpireSchedulerStalled
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, job: umpire-scheduler, name: scheduler, instance: a}
            exp_annotations:
              summary: "A pass of a has run for over 10 minutes."
              runbook: docs/runbook.md#umpireschedulerstalled

  - name: "UmpireSchedulerWritesFailing: conflicts and one failure do not fire"
    interval: 1m
    input_series:
      - {series: 'umpire_scheduler_writes_total{job="umpire-scheduler", result="conflict"}', values: 0+5x60}
      - {series: 'umpire_scheduler_writes_total{job="umpire-scheduler", result="unknown"}', values: 0x4 1x55}
      - {series: 'umpire_scheduler_writes_total{job="umpire-scheduler", result="refused"}', values: 0x29 1+1x30}
    alert_rule_test:
      - {alertname: UmpireSchedulerWritesFailing, eval_time: 14m, exp_alerts: []}
      - {alertname: UmpireSchedulerWritesFailing, eval_time: 44m, exp_alerts: []}
      - alertname: UmpireSchedulerWritesFailing
        eval_time: 46m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire-scheduler, result: refused}
            exp_annotations:
              summary: "Patches of bindings keep ending as refused."
              runbook: docs/runbook.md#umpireschedulerwritesfailing

  - name: "UmpireSchedulerBindingsWaiting: a short wait does not fire"
    interval: 1m
    input_series:
      - {series: 'umpire_scheduler_bindings{job="umpire-scheduler", reason="Success"}', values: 9x60}
      - {series: 'umpire_scheduler_bindings{job="umpire-scheduler", reason="Unschedulable"}', values: 2x19 0x4 3x35}
    alert_rule_test:
      - {alertname: UmpireSchedulerBindingsWaiting, eval_time: 54m, exp_alerts: []}
      - alertname: UmpireSchedulerBindingsWaiting
        eval_time: 56m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire-scheduler, reason: Unschedulable}
            exp_annotations:
              summary: "3 bindings are Unschedulable."
              runbook: docs/runbook.md#umpireschedulerbindingswaiting
