# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: "UmpireDown: it fires only when no replica is up"
    interval: 1m
    input_series:
      - {series: 'up{job="umpire", instance="a"}', values: 1x4 0x30}
      - {series: 'up{job="umpire", instance="b"}', values: 1x14 0x20}
    alert_rule_test:
      - {alertname: UmpireDown, eval_time: 14m, exp_alerts: []}
      - {alertname: UmpireDown, eval_time: 16m, exp_alerts: []}
      - alertname: UmpireDown
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: critical, job: umpire}
            exp_annotations: {summary: "No umpire replica can be scraped.", runbook: "docs/runbook.md#umpiredown"}

  - name: "UmpireDown: there are no targets"
    interval: 1m
    input_series:
      - {series: 'up{job="umpire", instance="a"}', values: 1x4 stale}
    alert_rule_test:
      - {alertname: UmpireDown, eval_time: 4m, exp_alerts: []}
      - alertname: UmpireDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, job: umpire}
            exp_annotations: {summary: "No umpire replica can be scraped.", runbook: "docs/runbook.md#umpiredown"}

  - name: "UmpireReplicaDown: a short outage does not fire"
    interval: 1m
    input_series:
      - {series: 'up{job="umpire", instance="a"}', values: 0x4 1x4 0x20}
      - {series: 'up{job="umpire", instance="b"}', values: 1x30}
    alert_rule_test:
      - {alertname: UmpireReplicaDown, eval_time: 4m, exp_alerts: []}
      - {alertname: UmpireReplicaDown, eval_time: 19m, exp_alerts: []}
      - alertname: UmpireReplicaDown
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: a}
            exp_annotations: {summary: "a cannot be scraped.", runbook: "docs/runbook.md#umpirereplicadown"}

  - name: "UmpireRestarting: two restarts do not fire"
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="umpire", instance="a"}', values: 1x4 2x4 3x4 4x4}
    alert_rule_test:
      - {alertname: UmpireRestarting, eval_time: 14m, exp_alerts: []}
      - alertname: UmpireRestarting
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: a}
            exp_annotations: {summary: "a restarted 3 times in 30 minutes.", runbook: "docs/runbook.md#umpirerestarting"}

  - name: "UmpireMixedVersions: a rollout that does not finish"
    interval: 1m
    input_series:
      - {series: 'umpire_build_info{job="umpire", instance="a", version="1"}', values: 1x60}
      - {series: 'umpire_build_info{job="umpire", instance="b", version="1"}', values: 1x60}
      - {series: 'umpire_build_info{job="umpire", instance="c", version="2"}', values: _x20 1x40}
    alert_rule_test:
      - {alertname: UmpireMixedVersions, eval_time: 35m, exp_alerts: []}
      - {alertname: UmpireMixedVersions, eval_time: 49m, exp_alerts: []}
      - alertname: UmpireMixedVersions
        eval_time: 51m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire}
            exp_annotations: {summary: "Replicas run 2 versions, which may answer differently.", runbook: "docs/runbook.md#umpiremixedversions"}

  - name: "UmpireInternalErrors: one internal error fires, and bad input does not"
    interval: 1m
    input_series:
      - {series: 'umpire_requests_total{job="umpire", instance="a", method="Plan", code="Internal"}', values: 0x9 1x30}
      - {series: 'umpire_requests_total{job="umpire", instance="a", method="Plan", code="InvalidArgument"}', values: 0+5x40}
    alert_rule_test:
      - {alertname: UmpireInternalErrors, eval_time: 9m, exp_alerts: []}
      - {alertname: UmpireInternalErrors, eval_time: 25m, exp_alerts: []}
      - alertname: UmpireInternalErrors
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, method: Plan}
            exp_annotations: {summary: "Plan failed with an internal error.", runbook: "docs/runbook.md#umpireinternalerrors"}

  - name: "UmpireCallsUnavailable: streams that a restart ends do not fire"
    interval: 1m
    input_series:
      - {series: 'umpire_requests_total{job="umpire", instance="a", method="WatchDecisions", code="Unavailable"}', values: 0 9x40}
      - {series: 'umpire_requests_total{job="umpire", instance="a", method="SplitReplicas", code="Unavailable"}', values: 0+1x40}
    alert_rule_test:
      - {alertname: UmpireCallsUnavailable, eval_time: 4m, exp_alerts: []}
      - {alertname: UmpireCallsUnavailable, eval_time: 9m, exp_alerts: []}
      - alertname: UmpireCallsUnavailable
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, method: SplitReplicas}
            exp_annotations: {summary: "SplitReplicas keeps failing because the API server or the database does not answer.", runbook: "docs/runbook.md#umpirecallsunavailable"}

  - name: "UmpireSlowDecisions: plans may be slow"
    interval: 1m
    input_series:
      - {series: 'umpire_request_duration_seconds_bucket{job="umpire", instance="a", method="SplitReplicas", le="0.25"}', values: 0+100x19 1990+90x20}
      - {series: 'umpire_request_duration_seconds_bucket{job="umpire", instance="a", method="SplitReplicas", le="1"}', values: 0+100x40}
      - {series: 'umpire_request_duration_seconds_bucket{job="umpire", instance="a", method="SplitReplicas", le="+Inf"}', values: 0+100x40}
      - {series: 'umpire_request_duration_seconds_bucket{job="umpire", instance="a", method="Plan", le="1"}', values: 0x40}
      - {series: 'umpire_request_duration_seconds_bucket{job="umpire", instance="a", method="Plan", le="+Inf"}', values: 0+1x40}
    alert_rule_test:
      - {alertname: UmpireSlowDecisions, eval_time: 19m, exp_alerts: []}
      - alertname: UmpireSlowDecisions
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, method: SplitReplicas}
            exp_annotations: {summary: "Over 1% of calls to SplitReplicas take more than 250 ms.", runbook: "docs/runbook.md#umpireslowdecisions"}

  - name: "UmpireShedding: one burst does not fire"
    interval: 1m
    input_series:
      - {series: 'umpire_shed_total{job="umpire", instance="a", class="decision"}', values: 0 500x18 501+1x20}
      - {series: 'umpire_shed_total{job="umpire", instance="a", class="plan"}', values: 0x40}
    alert_rule_test:
      - {alertname: UmpireShedding, eval_time: 3m, exp_alerts: []}
      - {alertname: UmpireShedding, eval_time: 12m, exp_alerts: []}
      - alertname: UmpireShedding
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, class: decision}
            exp_annotations: {summary: "Calls of class decision are being rejected because of overload.", runbook: "docs/runbook.md#umpireshedding"}

  - name: "UmpireCallsDenied: one mistyped token does not fire"
    interval: 1m
    input_series:
      - {series: 'umpire_requests_total{job="umpire", instance="a", code="Unauthenticated"}', values: 0 1x40}
      - {series: 'umpire_requests_total{job="umpire", instance="a", code="PermissionDenied"}', values: 0+1x40}
      - {series: 'umpire_requests_total{job="umpire", instance="a", code="OK"}', values: 0+9x40}
    alert_rule_test:
      - {alertname: UmpireCallsDenied, eval_time: 14m, exp_alerts: []}
      - alertname: UmpireCallsDenied
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, code: PermissionDenied}
            exp_annotations: {summary: "Calls keep failing as PermissionDenied.", runbook: "docs/runbook.md#umpirecallsdenied"}

  - name: "UmpireDecisionsRefused: each kind has its own share"
    interval: 1m
    input_series:
      - {series: 'umpire_decisions_total{job="umpire", instance="a", kind="split", outcome="refused"}', values: 0+25x30}
      - {series: 'umpire_decisions_total{job="umpire", instance="a", kind="split", outcome="changed"}', values: 0+75x30}
      - {series: 'umpire_decisions_total{job="umpire", instance="a", kind="remedy", outcome="refused"}', values: 0+50x30}
      - {series: 'umpire_decisions_total{job="umpire", instance="a", kind="remedy", outcome="unchanged"}', values: 0+950x30}
    alert_rule_test:
      - {alertname: UmpireDecisionsRefused, eval_time: 14m, exp_alerts: []}
      - alertname: UmpireDecisionsRefused
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, kind: split}
            exp_annotations: {summary: "25% of split decisions are refused.", runbook: "docs/runbook.md#umpiredecisionsrefused"}

  - name: "UmpireHistoryStalled: a busy queue and an idle one do not fire"
    interval: 1m
    input_series:
      - {series: 'umpire_history_queue_bytes{job="umpire", instance="a", sink="store"}', values: 900x40}
      - {series: 'umpire_history_written_total{job="umpire", instance="a", sink="store"}', values: 0+10x15 150x25}
      - {series: 'umpire_history_queue_bytes{job="umpire", instance="b", sink="store"}', values: 0x40}
      - {series: 'umpire_history_written_total{job="umpire", instance="b", sink="store"}', values: 7x40}
    alert_rule_test:
      - {alertname: UmpireHistoryStalled, eval_time: 15m, exp_alerts: []}
      - alertname: UmpireHistoryStalled
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: a, sink: store}
            exp_annotations: {summary: "a cannot write to its history store.", runbook: "docs/runbook.md#umpirehistorystalled"}

  - name: "UmpireHistoryDropping: one lost record fires"
    interval: 1m
    input_series:
      - {series: 'umpire_history_dropped_total{job="umpire", instance="a", sink="store"}', values: 0x9 1x30}
    alert_rule_test:
      - {alertname: UmpireHistoryDropping, eval_time: 9m, exp_alerts: []}
      - {alertname: UmpireHistoryDropping, eval_time: 25m, exp_alerts: []}
      - alertname: UmpireHistoryDropping
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: a, sink: store}
            exp_annotations: {summary: "a dropped records for its history store.", runbook: "docs/runbook.md#umpirehistorydropping"}

  - name: "UmpireStateStalled: a busy queue and an idle one do not fire"
    interval: 1m
    input_series:
      - {series: 'umpire_state_queue_bytes{job="umpire", instance="a"}', values: 900x40}
      - {series: 'umpire_state_written_total{job="umpire", instance="a"}', values: 0+10x15 150x25}
      - {series: 'umpire_state_queue_bytes{job="umpire", instance="b"}', values: 0x40}
      - {series: 'umpire_state_written_total{job="umpire", instance="b"}', values: 7x40}
    alert_rule_test:
      - {alertname: UmpireStateStalled, eval_time: 15m, exp_alerts: []}
      - alertname: UmpireStateStalled
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: a}
            exp_annotations: {summary: "a cannot write the current state.", runbook: "docs/runbook.md#umpirestatestalled"}

  - name: "UmpireStateDropping: one lost answer fires"
    interval: 1m
    input_series:
      - {series: 'umpire_state_dropped_total{job="umpire", instance="a"}', values: 0x9 1x30}
    alert_rule_test:
      - {alertname: UmpireStateDropping, eval_time: 9m, exp_alerts: []}
      - {alertname: UmpireStateDropping, eval_time: 25m, exp_alerts: []}
      - alertname: UmpireStateDropping
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: a}
            exp_annotations: {summary: "a dropped answers, so some rows of the current state are out of date.", runbook: "docs/runbook.md#umpirestatedropping"}

  - name: "UmpireReloadFailing: files that are broken for a moment do not fire"
    interval: 1m
    input_series:
      - {series: 'umpire_reload_failing{job="umpire", instance="a", what="tls"}', values: 0 1 0x20}
      - {series: 'umpire_reload_failing{job="umpire", instance="a", what="tokens"}', values: 0x9 1x10}
    alert_rule_test:
      - {alertname: UmpireReloadFailing, eval_time: 1m, exp_alerts: []}
      - {alertname: UmpireReloadFailing, eval_time: 14m, exp_alerts: []}
      - alertname: UmpireReloadFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: a, what: tokens}
            exp_annotations: {summary: "a cannot reload tokens, and uses the last good files.", runbook: "docs/runbook.md#umpirereloadfailing"}

  - name: "UmpireCertificateExpiring: 7 days and 20 minutes are left at first"
    interval: 1m
    input_series:
      - {series: 'umpire_tls_certificate_expiry_timestamp_seconds{job="umpire", instance="a"}', values: 606000x60}
    alert_rule_test:
      - {alertname: UmpireCertificateExpiring, eval_time: 19m, exp_alerts: []}
      - {alertname: UmpireCertificateExpiring, eval_time: 34m, exp_alerts: []}
      - alertname: UmpireCertificateExpiring
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: warning, job: umpire, instance: a}
            exp_annotations: {summary: "The certificate of a has less than 7 days left.", runbook: "docs/runbook.md#umpirecertificateexpiring"}
