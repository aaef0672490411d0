{{/*
The manifests are in files/, which `make manifests` writes from the kustomize bases.
Helm does not read them as templates, so braces in a ruleset, an alert or the dashboard stay as they are.
*/}}

{{/* Takes the root and a path, and gives that file in the release's namespace. */}}
{{- define "inflightops.file" -}}
{{- $root := index . 0 -}}
{{- $root.Files.Get (index . 1) | replace "namespace: ifo-system" (printf "namespace: %q" $root.Release.Namespace) -}}
{{- end }}

{{/* Gives a value as text. toString would write a million with an exponent. */}}
{{- define "inflightops.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else }}{{ toJson . }}{{ end -}}
{{- end }}

{{/* Takes two maps, and adds the second to the first. Lists are joined, and items with the same name are merged. */}}
{{- define "inflightops.add" -}}
{{- $into := index . 0 -}}
{{- range $key, $value := index . 1 -}}
  {{- $old := get $into $key -}}
  {{- if kindIs "map" $old -}}
    {{- include "inflightops.add" (list $old $value) -}}
  {{- else if kindIs "slice" $old -}}
    {{- range $item := $value -}}
      {{- $same := dict -}}
      {{- if and (kindIs "map" $item) (hasKey $item "name") -}}
        {{- range $old }}{{ if eq (get . "name") $item.name }}{{ $same = . }}{{ end }}{{ end -}}
      {{- end -}}
      {{- if $same }}{{ include "inflightops.add" (list $same $item) }}{{ else }}{{ $old = append $old $item }}{{ end -}}
    {{- end -}}
    {{- $_ := set $into $key $old -}}
  {{- else -}}
    {{- $_ := set $into $key $value -}}
  {{- end -}}
{{- end -}}
{{- end }}
