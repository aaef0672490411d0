# For `promtool test rules`. The Go test writes rules.yaml from the PrometheusRule.
rule_files: [rules.yaml]
tests:
- name: a healthy operator raises nothing
  interval: 1m
  input_series:
  - {series: 'ifo_heartbeat_timestamp_seconds{pod="leader"}', values: 0+60x30}
  - {series: 'ifo_heartbeat_timestamp_seconds{pod="standby"}', values: 0x30}
  - {series: 'ifo_inflight_operations_stalled{kind="Deployment",operation="Rollout"}', values: 0x30}
  - {series: 'ifo_ruleset_ready{ruleset="a"}', values: 0x3 1x26}
  - {series: 'ifo_ruleset_degraded{ruleset="a"}', values: 0x30}
  promql_expr_test:
  - {expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: []}

- name: a stall is reported across a change of leader, until it ends
  interval: 1m
  input_series:
  - {series: 'ifo_inflight_operations_stalled{pod="a",kind="Deployment",operation="Rollout"}', values: 2 2 2 stale}
  - {series: 'ifo_inflight_operations_stalled{pod="b",kind="Deployment",operation="Rollout"}', values: _ _ 2x5 0}
  alert_rule_test:
  - {alertname: IFOOperationStalled, eval_time: 4m}
  - alertname: IFOOperationStalled
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, kind: Deployment, operation: Rollout}
      exp_annotations:
        summary: An operation has outlasted its stallAfter.
        description: "Stalled Rollout operations on Deployment: 2. Run `kubectl ifo list --stalled`."
  - {alertname: IFOOperationStalled, eval_time: 8m}

- name: a ruleset is blind whether it is unready or degraded
  interval: 1m
  input_series:
  - {series: 'ifo_ruleset_ready{ruleset="forbidden"}', values: 0x10}
  - {series: 'ifo_ruleset_degraded{ruleset="forbidden"}', values: 0x10}
  - {series: 'ifo_ruleset_ready{ruleset="erring"}', values: 1x10}
  - {series: 'ifo_ruleset_degraded{ruleset="erring"}', values: 1x10}
  alert_rule_test:
  - {alertname: IFORuleSetBlind, eval_time: 9m}
  - alertname: IFORuleSetBlind
    eval_time: 10m
    exp_alerts:
    - exp_labels: {severity: warning, ruleset: erring}
      exp_annotations:
        summary: A ruleset may be missing operations.
        description: erring is not Ready, or is Degraded. Run `kubectl describe ors erring`.
    - exp_labels: {severity: warning, ruleset: forbidden}
      exp_annotations:
        summary: A ruleset may be missing operations.
        description: forbidden is not Ready, or is Degraded. Run `kubectl describe ors forbidden`.

- name: an operator that is gone is absent
  interval: 1m
  input_series:
  - {series: ifo_heartbeat_timestamp_seconds, values: 0+60x9 stale}
  alert_rule_test: &absent
  - {alertname: IFOOperatorAbsent, eval_time: 14m}
  - alertname: IFOOperatorAbsent
    eval_time: 16m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: No InFlightOps operator is keeping records.
        description: There is no heartbeat, so InFlightOperations are out of date. Read the logs of the Deployment ifo-manager.

- name: an operator that is up, but whose heartbeat has stopped, is absent
  interval: 1m
  input_series:
  - {series: ifo_heartbeat_timestamp_seconds, values: 0+60x9 540x10}
  alert_rule_test: *absent

- name: an overdue permit is reported until it completes
  interval: 1m
  input_series:
  - {series: 'ifo_permits_overdue{pod="a",node="n1"}', values: 1x6 stale}
  alert_rule_test:
  - {alertname: IFOPermitOverdue, eval_time: 4m}
  - alertname: IFOPermitOverdue
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: warning, node: n1}
      exp_annotations:
        summary: A node has been out for maintenance for longer than its permit allows.
        description: n1 has not been released, or has not recovered. Run `kubectl get permits --field-selector spec.node=n1`.
  - {alertname: IFOPermitOverdue, eval_time: 8m}

- name: a queue is starved after two hours with no grant, and no longer once it moves
  interval: 1m
  input_series:
  - {series: 'ifo_permits{phase="Waiting",reason="Busy"}', values: 3x240}
  - {series: 'ifo_permits{phase="Waiting",reason="Frozen"}', values: 9x240}
  - {series: 'ifo_permit_grants_total{reason="Clear"}', values: 0x129 1x110}
  alert_rule_test:
  - {alertname: IFOPermitQueueStarved, eval_time: 119m}
  - alertname: IFOPermitQueueStarved
    eval_time: 121m
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations:
        summary: Permits are waiting, and none has been granted for two hours.
        description: "Waiting permits: 3. Run `kubectl get permits` to see what for."
  - {alertname: IFOPermitQueueStarved, eval_time: 131m}
  - {alertname: IFOPermitQueueStarved, eval_time: 240m}

- name: a queue that waits for a window is not starved
  interval: 1m
  input_series:
  - {series: 'ifo_permits{phase="Waiting",reason="OutsideWindow"}', values: 3x180}
  - {series: 'ifo_permit_grants_total{reason="Clear"}', values: 0x180}
  alert_rule_test:
  - {alertname: IFOPermitQueueStarved, eval_time: 180m}
