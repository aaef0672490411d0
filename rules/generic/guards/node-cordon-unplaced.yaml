# Together with node-cordon, this is nearly as cautious as `kubectl ifo check --node`. One operation with unknown nodes
# triggers it for every node.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: Guard
metadata:
  name: node-cordon-unplaced
spec:
  requests:
    target: {group: "", version: v1, resource: nodes}
    verbs: [update]
  protects:
    classes: [Working]
  variables:
  - name: cordons
    expression: object.?spec.?unschedulable.orValue(false) && !oldObject.?spec.?unschedulable.orValue(false)
  # An empty list means no nodes. Only a missing list means that they are unknown.
  - name: unplaced
    expression: '!params.?status.?nodes.hasValue() && !params.?status.?clusterWide.orValue(false)'
  # The operator sets the taint's value to `granted` when it grants a permit, and never revokes one.
  - name: granted
    expression: oldObject.?spec.?taints.orValue([]).exists(t, t.key == 'ifo.kubevirt.io/maintenance' && t.?value.orValue('') == 'granted')
  # An operation that drains may itself be waiting for this cordon, whoever requests it.
  - name: blocks
    expression: '!params.?status.?drains.orValue(false) && !params.?status.?interruptible.orValue(false)'
  expression: variables.cordons && variables.unplaced && variables.blocks && !variables.granted
  message: A Working operation does not name its nodes, and may involve this one
  exempt:
    users:
    - system:serviceaccount:openshift-machine-config-operator:machine-config-controller
    - system:serviceaccount:openshift-machine-config-operator:machine-config-daemon
    - system:serviceaccount:openshift-machine-api:machine-api-controllers
    - system:serviceaccount:openshift-workload-availability:node-maintenance-operator-controller-manager
