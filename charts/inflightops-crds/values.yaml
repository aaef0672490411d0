# Leave the CRDs in the cluster when this release is uninstalled.
# Deleting them deletes every ruleset, policy, permit and operation.
keep: true
