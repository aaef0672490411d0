# yaml-language-server: $schema=.schemas/project.schema.json
apiVersion: ifo.kubevirt.io/v1alpha1
kind: Project

# Each environment becomes kustomize/overlays/NAME.
environments:
- name: production
  # Folders in rules/, and the packs that ship with ifoctl.
  packs: [example, builtin:generic]
  operator:
    namespace: ifo-system
    # image: registry.example.com/inflightops:v1.0.0
    # components: [high-availability]
    settings:
      RETAIN_COMPLETED_IFOS: true
  overrides:
  - pack: example
    labels: {environment: production}
