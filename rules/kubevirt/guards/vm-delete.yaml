apiVersion: ifo.kubevirt.io/v1alpha1
kind: Guard
metadata:
  name: vm-delete
spec:
  requests:
    target: {group: kubevirt.io, version: v1, resource: virtualmachines}
    verbs: [delete]
  protects:
    ruleSet: vm-lifecycle-rules
    kind: VirtualMachine
    operations: [Migrating, Snapshotting, Restoring]
  expression: variables.isSubject
  message: A VM cannot be deleted while it is migrating, being snapshotted or being restored
  # virt-controller, in the namespaces that KubeVirt, the HyperConverged operator and OpenShift Virtualization install it in.
  exempt:
    users:
    - system:serviceaccount:kubevirt:kubevirt-controller
    - system:serviceaccount:kubevirt-hyperconverged:kubevirt-controller
    - system:serviceaccount:openshift-cnv:kubevirt-controller
