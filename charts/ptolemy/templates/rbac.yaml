{{- /* Only the operator talks to Kubernetes, and only in the release's namespace. */}}
{{- $metadata := include "ptolemy.metadata" (list . "operator") }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- $metadata | nindent 2 }}
rules:
  - {apiGroups: [ptolemy.dev], resources: [brains], verbs: [get, list, watch, patch]}
  - {apiGroups: [ptolemy.dev], resources: [brains/status], verbs: [get, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "ptolemy.name" . }}-operator}
subjects:
  - {kind: ServiceAccount, name: {{ include "ptolemy.name" . }}-operator, namespace: {{ quote .Release.Namespace }}}
