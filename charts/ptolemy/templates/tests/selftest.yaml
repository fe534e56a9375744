apiVersion: v1
kind: Pod
metadata:
  {{- include "ptolemy.metadata" (list . "test") | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "ptolemy.ownPod" . | nindent 2 }}
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - name: test
      command:
        - python
        - -c
        - |
          {{- .Files.Get "files/selftest.py" | trim | nindent 10 }}
      {{- include "ptolemy.container" (list . .Values.jobs.resources) | nindent 6 }}
      env:
        {{- include "ptolemy.secretEnv" (list "TOKEN" (include "ptolemy.authSecret" .) "token") | nindent 8 }}
        {{- range $service := list "rag" "api" "health" }}
        - {name: {{ upper $service }}, value: "http://{{ include "ptolemy.name" $ }}-{{ $service }}:{{ (get $.Values $service).service.port }}"}
        {{- end }}
