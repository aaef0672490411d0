apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: ifo-manager
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
spec:
  groups:
  - name: inflightops
    # Aggregating drops the pod's labels, so that a change of leader does not restart an alert.
    rules:
    - alert: IFOOperationStalled
      expr: max by (kind, operation) (ifo_inflight_operations_stalled) > 0
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: An operation has outlasted its stallAfter.
        description: "Stalled {{ $labels.operation }} operations on {{ $labels.kind }}: {{ $value }}. Run `kubectl ifo list --stalled`."
    - alert: IFORuleSetBlind
      expr: max by (ruleset) (ifo_ruleset_ready) == 0 or max by (ruleset) (ifo_ruleset_degraded) == 1
      for: 10m
      labels:
        severity: warning
      annotations:
        summary: A ruleset may be missing operations.
        description: "{{ $labels.ruleset }} is not Ready, or is Degraded. Run `kubectl describe ors {{ $labels.ruleset }}`."
    - alert: IFOPermitOverdue
      expr: max by (node) (ifo_permits_overdue) > 0
      for: 5m
      labels:
        severity: warning
      annotations:
        summary: A node has been out for maintenance for longer than its permit allows.
        description: "{{ $labels.node }} has not been released, or has not recovered. Run `kubectl get permits --field-selector spec.node={{ $labels.node }}`."
    - alert: IFOPermitQueueStarved
      # A long queue that moves is healthy, and so is one that a freeze or a window holds.
      expr: sum(ifo_permits{phase="Waiting", reason!~"Frozen|OutsideWindow"}) > 0 unless sum(increase(ifo_permit_grants_total[10m])) > 0
      for: 2h
      labels:
        severity: warning
      annotations:
        summary: Permits are waiting, and none has been granted for two hours.
        description: "Waiting permits: {{ $value }}. Run `kubectl get permits` to see what for."
    - alert: IFOOperatorAbsent
      # The heartbeat also stops in a process that is up, but behind with its records.
      expr: absent(time() - ifo_heartbeat_timestamp_seconds < 120)
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: No InFlightOps operator is keeping records.
        description: There is no heartbeat, so InFlightOperations are out of date. Read the logs of the Deployment ifo-manager.
