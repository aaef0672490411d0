# Unplaced: An operator that changes the control plane, the network or every node's agent does not say where it is.
# One that only waits for a node blocks nothing, and one that runs Deployments blocks their nodes.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata:
  name: clusteroperator-rules
spec:
  component: openshift
  target: {group: config.openshift.io, version: v1, resource: clusteroperators}
  optional: true
  labels:
    ifo.kubevirt.io/correlation-group: cluster-update
    ifo.kubevirt.io/correlation-role: child
  variables:
  # Each of these conditions can be Unknown or absent.
  - {name: progressing, expression: "condition(object, 'Progressing').status == 'True'"}
  - {name: available, expression: "condition(object, 'Available').status == 'True'"}
  - {name: degraded, expression: "condition(object, 'Degraded').status == 'True'"}
  - name: failing
    expression: "!variables.progressing && (variables.degraded || condition(object, 'Available').status == 'False')"
  # Several operators are Progressing for as long as any node is down, with nothing being changed. Only the message
  # distinguishes that from a rollout. An operator is just waiting if every line of its message is about a missing pod.
  - {name: message, expression: "condition(object, 'Progressing').message"}
  - name: changes
    expression: |-
      variables.message.split('\n').filter(line, !line.matches(
        'is not available [(]awaiting [0-9]+ nodes[)]|DaemonSet to deploy node pods|node-ca is deploying node pods|' +
        'The registry is ready|Profiles to be applied'))
  - name: awaitingNode
    expression: >-
      condition(object, 'Progressing').reason == 'DNSReportsProgressingIsTrue'
      ? !variables.message.matches('up-to-date|daemonset|IP address') : size(variables.changes) == 0
  parentExpression: "{'group': 'config.openshift.io', 'kind': 'ClusterVersion', 'name': 'version'}"
  # These operators report an evicted pod and a rollout in almost the same words. So in both cases they block only the nodes
  # of their Deployments' pods. A message about a DaemonSet may concern any node.
  podsExpression: >-
    variables.changes.exists(line, line.matches('(?i)daemon ?set')) ? optional.none() : {
    'authentication': ['openshift-authentication', 'openshift-oauth-apiserver'],
    'console': ['openshift-console'],
    'csi-snapshot-controller': ['openshift-cluster-storage-operator'],
    'image-registry': ['openshift-image-registry'],
    'ingress': ['openshift-ingress'],
    'kube-storage-version-migrator': ['openshift-kube-storage-version-migrator'],
    'node-tuning': ['openshift-cluster-node-tuning-operator'],
    'olm': ['openshift-catalogd', 'openshift-operator-controller'],
    'openshift-apiserver': ['openshift-apiserver'],
    'openshift-controller-manager': ['openshift-controller-manager', 'openshift-route-controller-manager'],
    'operator-lifecycle-manager-packageserver': ['openshift-operator-lifecycle-manager'],
    'service-ca': ['openshift-service-ca'],
    'storage': ['openshift-cluster-csi-drivers', 'openshift-cluster-storage-operator', 'openshift-manila-csi-driver']
    }[?object.metadata.name].optMap(namespaces, namespaces.map(ns,
    {'namespace': ns, 'selector': {'matchExpressions': [{'key': 'pod-template-hash', 'operator': 'Exists'}]}}))
  stallAfter: 2h
  messageExpression: "variables.degraded ? condition(object, 'Degraded').message : variables.message"
  startedExpression: condition(object, 'Progressing').?lastTransitionTime
  outcomeExpression: >-
    variables.failing ? 'Failed'
    : variables.available && condition(object, 'Progressing').status == 'False' ? 'Succeeded'
    : ''
  rules:
  - operation: Deploying
    class: Working
    drains: true
    expression: variables.progressing && !variables.available && !variables.degraded
  - operation: Reconciling
    class: Working
    drains: true
    expression: variables.progressing && variables.available && !variables.degraded && !variables.awaitingNode
  - operation: Reconciling
    class: Waiting
    expression: variables.progressing && variables.available && !variables.degraded && variables.awaitingNode
    podsExpression: "[]"
  - operation: ReconcilingDegraded
    class: Working
    drains: true
    expression: variables.progressing && variables.available && variables.degraded && !variables.awaitingNode
  - operation: ReconcilingDegraded
    class: Failing
    expression: variables.progressing && variables.available && variables.degraded && variables.awaitingNode
    podsExpression: "[]"
  - operation: Healing
    class: Working
    drains: true
    expression: variables.progressing && !variables.available && variables.degraded
  - operation: Failing
    class: Failing
    expression: variables.failing
    stallAfter: 0s
    messageExpression: "variables.degraded ? condition(object, 'Degraded').message : condition(object, 'Available').message"
    startedExpression: "variables.degraded ? condition(object, 'Degraded').?lastTransitionTime : optional.none()"
    outcomeExpression: "''"
  - operation: NotUpgradeable
    class: Steady
    expression: condition(object, 'Upgradeable').status == 'False'
    stallAfter: 0s
    messageExpression: condition(object, 'Upgradeable').message
    startedExpression: condition(object, 'Upgradeable').?lastTransitionTime
    outcomeExpression: "''"
