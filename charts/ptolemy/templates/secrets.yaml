{{- /* Each value is generated once, then read back from the cluster. The Secrets outlive the release, as the data does. */}}
{{- define "ptolemy.generated" -}}
{{- $ := first . -}}
{{- $existing := (lookup "v1" "Secret" $.Release.Namespace (index . 1)).data | default dict -}}
{{- get $existing (last .) | b64dec | default (randAlphaNum 40) -}}
{{- end }}

{{- if not .Values.auth.existingSecret }}
{{- $name := include "ptolemy.authSecret" . }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "ptolemy.labels" (list . "auth") | nindent 4 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  token: {{ include "ptolemy.generated" (list . $name "token") | b64enc }}
  brain-api-key: {{ include "ptolemy.generated" (list . $name "brain-api-key") | b64enc }}
{{- end }}

{{- /* Apart from the bearer's Secret, so that whoever may read that one cannot approve. */}}
{{- if not .Values.policy.approversSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "ptolemy.metadata" (list . "approvers") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  approver: {{ include "ptolemy.generated" (list . (include "ptolemy.approversSecret" .) "approver") | b64enc }}
{{- end }}

{{- if and .Values.postgresql.enabled (not .Values.database.existingSecret) }}
{{- $name := include "ptolemy.databaseSecret" . }}
{{- $runtime := include "ptolemy.generated" (list . $name "password") }}
{{- $migration := include "ptolemy.generated" (list . $name "migration-password") }}
{{- $address := printf "%s-postgresql:5432/ptolemy" (include "ptolemy.name" .) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "ptolemy.metadata" (list . "database") | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
data:
  password: {{ b64enc $runtime }}
  migration-password: {{ b64enc $migration }}
  url: {{ printf "postgresql://ptolemy:%s@%s" (urlquery $runtime) $address | b64enc }}
  migration-url: {{ printf "postgresql://ptolemy_owner:%s@%s" (urlquery $migration) $address | b64enc }}
{{- end }}
