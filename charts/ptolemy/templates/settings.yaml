apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "ptolemy.metadata" (list . "settings") | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml .Values.settings | nindent 4 }}
  policy.yaml: |
    {{- toYaml (omit .Values.policy "approversSecret") | nindent 4 }}
