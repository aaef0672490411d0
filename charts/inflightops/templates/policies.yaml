{{- if and .Values.policies (not (has "permits" (.Values.components | default list))) }}
  {{- fail "nothing enforces policies without the component permits: add it to components" }}
{{- end }}
{{- $names := list }}
{{- range .Values.policies }}
{{- if has .name $names }}{{ fail (printf "policy %q is listed twice" .name) }}{{ end }}
{{- $names = append $names .name }}
---
apiVersion: ifo.kubevirt.io/v1alpha1
kind: MaintenancePolicy
metadata:
  name: {{ quote .name }}
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
spec:
  {{- omit . "name" | toYaml | nindent 2 }}
{{- end }}
