# yaml-language-server: $schema=schemas/project.schema.json
apiVersion: ifo.kubevirt.io/v1alpha1
kind: Project
rules: [rules]
tests: [testdata]
schemas: [testdata/schemas]
output: kustomize
lint:
  enable: [unplaced, endless]
environments:
# The operator and every pack.
- name: all
