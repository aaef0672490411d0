# The manager's image. `make push IMG=...` builds and publishes one.
image:
  repository: "inflightops"
  tag: "latest"
  # If set, such as sha256:0123..., this decides what is pulled.
  digest: ""
  pullPolicy: IfNotPresent

# Shipped packs, such as [generic, kubevirt]. A pack whose API is absent stays idle. [] is the operator alone.
packs: [all]

# Optional parts, such as [high-availability, permits, eviction-gate].
components: []

evictionGate:
  # Refuse every eviction in the cluster while no manager answers. By default they pass.
  failClosed: false

# The manager's environment variables, such as {RETAIN_COMPLETED_IFOS: true}.
settings: {}

# MaintenancePolicies: a name, beside the keys of the spec. They need the component permits.
#
# - name: workers
#   nodeSelector: {matchLabels: {pool: workers}}
#   maxUnavailable: 20%
#   windows: [{schedule: "0 22 * * 1-5", duration: 6h, timeZone: Europe/Oslo}]
policies: []

# Each request or limit that is given replaces the default, such as {limits: {memory: 1Gi}}.
resources: {}

# These two are added to what the pod has: it asks for Linux, and tolerates the taint of permits.
nodeSelector: {}
tolerations: []

priorityClassName: ""

# Secrets in the release's namespace, such as [{name: registry}].
imagePullSecrets: []
