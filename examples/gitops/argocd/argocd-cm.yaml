# Health checks, as a patch to Argo CD's own ConfigMap. It adds keys, and changes none that is there:
#
#   kubectl patch configmap argocd-cm --namespace argocd --type merge --patch-file argocd-cm.yaml
#
# If kustomize installs Argo CD, list it under `patches` with `target: {kind: ConfigMap, name: argocd-cm}`.
# It has no apiVersion so that `kubectl apply` refuses it: an apply would remove Argo CD's other settings.
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.ifo.kubevirt.io_OperationRuleSet: |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end

    local function holds(name)
      return conditions[name] ~= nil and conditions[name].status == "True"
    end

    local function health(verdict, name)
      return { status = verdict, message = conditions[name].reason .. ": " .. conditions[name].message }
    end

    -- Until the generations agree, the conditions describe an earlier spec.
    if status.observedGeneration ~= obj.metadata.generation or conditions.Ready == nil then
      return { status = "Progressing", message = "Waiting for the operator to read this ruleset" }
    end
    if holds("Stalled") then
      return health("Degraded", "Stalled")
    end
    if not holds("Ready") then
      return health("Progressing", "Ready")
    end
    -- One subject that cannot be evaluated is worth showing, but must not block a sync.
    if holds("Degraded") then
      return health("Healthy", "Degraded")
    end
    return health("Healthy", "Ready")

  resource.customizations.health.ifo.kubevirt.io_MaintenancePolicy: |
    local status = obj.status or {}
    -- Until the generations agree, the conditions describe an earlier spec.
    if status.observedGeneration == obj.metadata.generation then
      for _, condition in ipairs(status.conditions or {}) do
        if condition.type == "Ready" then
          -- A policy that is not Ready is invalid, which only an edit can fix.
          local verdict = condition.status == "True" and "Healthy" or "Degraded"
          return { status = verdict, message = condition.reason .. ": " .. condition.message }
        end
      end
    end
    return { status = "Progressing", message = "Waiting for the operator to read this policy; it needs the component permits" }

  # For permits that an application's own resources or hooks create. One in git would be asked for again once it had expired.
  resource.customizations.health.ifo.kubevirt.io_MaintenancePermit: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation or status.phase == nil then
      return { status = "Progressing", message = "Waiting for the operator to read this permit; it needs the component permits" }
    end
    local function health(verdict)
      return { status = verdict, message = status.phase .. ": " .. (status.message or "") }
    end

    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Overdue" and condition.status == "True" then
        return health("Degraded")
      end
      if condition.type == "Granted" and (condition.reason == "NodeNotFound" or condition.reason == "InvalidPolicy") then
        return health("Degraded")
      end
    end
    if status.phase == "Granted" or status.phase == "Completed" then
      return health("Healthy")
    end
    return health("Progressing")
