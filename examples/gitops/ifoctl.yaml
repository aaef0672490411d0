# yaml-language-server: $schema=../../schemas/project.schema.json
# Three kinds of cluster, from shipped packs alone. `ifoctl build` in this folder writes kustomize/.
apiVersion: ifo.kubevirt.io/v1alpha1
kind: Project
environments:
- name: production
  packs: [builtin:generic, builtin:kubevirt]
  operator:
    namespace: platform-ifo
    image: registry.example.com/inflightops:v1.0.0
    components: [high-availability, permits, eviction-gate]
    priorityClassName: system-cluster-critical
    resources:
      limits: {memory: 1Gi}
    settings:
      RETAIN_COMPLETED_IFOS: true
      COMPLETED_IFO_TTL: 72h
  overrides:
  - pack: builtin:kubevirt
    labels: {team: virtualization}
  - ruleSet: vmi-rules
    operation: LiveMigrating
    stallAfter: 45m
  policies:
  - name: workers
    nodeSelector:
      matchExpressions:
      - {key: node-role.kubernetes.io/control-plane, operator: DoesNotExist}
    maxUnavailable: 20%
    topologyKey: topology.kubernetes.io/zone
    windows:
    - {schedule: "0 22 * * 1-5", duration: 6h, timeZone: Europe/Oslo}

- name: staging
  packs: [builtin:generic]
  overrides:
  # The operator gets Roles in these namespaces, and may read no other's workloads.
  - pack: builtin:generic
    namespaces: [shop, billing]
  - ruleSet: pvc-rules
    disabled: true

# Rules only, for clusters in which another team installs the operator.
- name: edge
  packs: [builtin:kubevirt]
  operator:
    install: false
    namespace: platform-ifo
