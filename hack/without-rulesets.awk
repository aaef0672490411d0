# Drops the OperationRuleSets and MaintenancePolicies from kustomize's output, for `make undeploy`.
# They go with their CRDs, and once those have gone kubectl fails on any mention of them.
function flush() {
  if (!skip) printf "%s", document
  document = skip = ""
}
{ document = document $0 "\n" }
/^kind: (OperationRuleSet|MaintenancePolicy)$/ { skip = 1 }
/^---$/ { flush() }
END { flush() }
