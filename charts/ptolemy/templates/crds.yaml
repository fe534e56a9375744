{{- /* Helm never upgrades a chart's crds/ folder, so these are templates. Deleting a CRD deletes its resources, so they are kept. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $labels := include "ptolemy.labels" (list $ "crds") | fromYaml }}
{{- $metadata := dict "labels" $labels "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ merge ($.Files.Get $path | fromYaml) (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- end }}
