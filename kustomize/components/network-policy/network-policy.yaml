apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ifo-manager
  namespace: ifo-system
  labels:
    app.kubernetes.io/name: inflightops
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: inflightops
      app.kubernetes.io/component: manager
  policyTypes: [Ingress, Egress]
  # The kubelet's probes need no rule: a node always reaches its own pods.
  ingress:
  - from:
    - namespaceSelector:
        matchLabels:
          metrics: enabled
    ports:
    - {port: 8443, protocol: TCP}
  # The eviction gate, if it is on. Were this closed, a gate that fails open would let every eviction pass.
  # Its caller is the API server, which a policy cannot select.
  - ports:
    - {port: 9443, protocol: TCP}
  # A policy cannot select the API server, so this allows the ports that it is usually on.
  egress:
  - ports:
    - {port: 443, protocol: TCP}
    - {port: 6443, protocol: TCP}
    - {port: 8443, protocol: TCP}
