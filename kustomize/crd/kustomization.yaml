apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ifo.kubevirt.io_inflightoperations.yaml
- ifo.kubevirt.io_maintenancepermits.yaml
- ifo.kubevirt.io_maintenancepolicies.yaml
- ifo.kubevirt.io_namespacedinflightoperations.yaml
- ifo.kubevirt.io_operationrulesets.yaml
