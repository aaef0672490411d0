{{- $deployment := include "inflightops.file" (list . "files/operator/deployment.yaml") | fromYaml }}
{{- /* Sorted, so that the order of the list never restarts the pods. */}}
{{- range .Values.components | sortAlpha }}
  {{- $additions := include "inflightops.file" (list $ (printf "files/components/%s/deployment.yaml" .)) | fromYaml }}
  {{- include "inflightops.add" (list $deployment $additions) }}
{{- end }}

{{- $pod := $deployment.spec.template.spec }}
{{- range $key, $value := pick .Values "nodeSelector" "tolerations" "priorityClassName" "imagePullSecrets" }}
  {{- if $value }}{{ include "inflightops.add" (list $pod (dict $key $value)) }}{{ end }}
{{- end }}

{{- $manager := first $pod.containers }}
{{- $image := .Values.image.repository }}
{{- with .Values.image.tag }}{{ $image = printf "%s:%s" $image . }}{{ end }}
{{- with .Values.image.digest }}{{ $image = printf "%s@%s" $image . }}{{ end }}
{{- $_ := set $manager "image" $image }}
{{- $_ := set $manager "imagePullPolicy" .Values.image.pullPolicy }}

{{- range $name, $value := .Values.settings }}
  {{- if not (kindIs "invalid" $value) }}
    {{- $_ := set $manager "env" (append $manager.env (dict "name" $name "value" (include "inflightops.text" $value))) }}
  {{- end }}
{{- end }}
{{- range $side, $amounts := .Values.resources }}
  {{- range $name, $amount := $amounts }}
    {{- if not (kindIs "invalid" $amount) }}
      {{- $_ := set (get $manager.resources $side) $name (include "inflightops.text" $amount) }}
    {{- end }}
  {{- end }}
{{- end }}
{{ toYaml $deployment }}
