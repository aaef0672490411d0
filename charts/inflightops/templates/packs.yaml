{{- range $path, $_ := .Files.Glob "files/packs/*/rulesets.yaml" }}
{{- if or (has "all" $.Values.packs) (has (base (dir $path)) $.Values.packs) }}
---
{{ include "inflightops.file" (list $ (printf "%s/rbac.yaml" (dir $path))) }}
---
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
