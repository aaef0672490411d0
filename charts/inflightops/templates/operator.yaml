{{- $components := .Values.components | default list }}
{{- range .Files.Get "files/requirements.yaml" | fromYamlArray }}
  {{- if and (has .component $components) (not (has .needs $components)) }}{{ fail .message }}{{ end }}
{{- end }}
{{- $failClosed := dig "evictionGate" "failClosed" false .Values.AsMap }}
{{- if and $failClosed (not (has "eviction-gate" $components)) }}
  {{- fail "evictionGate has no effect without the component eviction-gate" }}
{{- end }}
{{ include "inflightops.file" (list . "files/operator/objects.yaml") }}
{{- range $components }}
{{- $objects := include "inflightops.file" (list $ (printf "files/components/%s/objects.yaml" .)) }}
{{- if and $failClosed (eq . "eviction-gate") }}
  {{- $objects = replace "failurePolicy: Ignore" "failurePolicy: Fail" $objects }}
{{- end }}
---
{{ $objects }}
{{- end }}
