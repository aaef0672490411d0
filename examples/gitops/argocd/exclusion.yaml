# Optional. Operations come and go by the thousand and are never in git, so Argo CD need not watch them.
# Add this entry to the end of the list in the key resource.exclusions of argocd-cm. That one key holds
# every exclusion, Argo CD's defaults included, so a patch that set it would remove the others.
- apiGroups: [ifo.kubevirt.io]
  kinds: [InFlightOperation, NamespacedInFlightOperation]
  clusters: ["*"]
