# If some of an operation's nodes are unknown, this guard protects the known ones, and node-cordon-unplaced covers the rest.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: Guard
metadata:
  name: node-cordon
spec:
  requests:
    target: {group: "", version: v1, resource: nodes}
    verbs: [update]
  protects:
    classes: [Working]
  variables:
  - name: cordons
    expression: object.?spec.?unschedulable.orValue(false) && !oldObject.?spec.?unschedulable.orValue(false)
  # The operator sets the taint's value to `granted` when it grants a permit, and never revokes one.
  - name: granted
    expression: oldObject.?spec.?taints.orValue([]).exists(t, t.key == 'ifo.kubevirt.io/maintenance' && t.?value.orValue('') == 'granted')
  # An operation that drains may itself be waiting for this cordon, whoever requests it.
  - name: blocks
    expression: '!params.?status.?drains.orValue(false) && !params.?status.?interruptible.orValue(false)'
  - name: involved
    expression: >-
      params.?status.?clusterWide.orValue(false) || variables.isSubject ||
      object.metadata.name in params.?status.?nodes.orValue([]) || object.metadata.name in params.?status.?partialNodes.orValue([])
  expression: variables.cordons && variables.involved && variables.blocks && !variables.granted
  message: A node cannot be cordoned while a Working operation involves it
  exempt:
    users:
    - system:serviceaccount:openshift-machine-config-operator:machine-config-controller
    - system:serviceaccount:openshift-machine-config-operator:machine-config-daemon
    - system:serviceaccount:openshift-machine-api:machine-api-controllers
    - system:serviceaccount:openshift-workload-availability:node-maintenance-operator-controller-manager
