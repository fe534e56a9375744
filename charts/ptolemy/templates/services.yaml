{{- range $service, $port := dict "rag" 8090 "api" 8080 "health" 8080 }}
{{- $component := list $ $service }}
{{- $values := get $.Values $service }}
{{- $auth := include "ptolemy.authSecret" $ }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "ptolemy.metadata" $component | nindent 2 }}
spec:
  type: {{ $values.service.type }}
  selector:
    {{- include "ptolemy.selector" $component | nindent 4 }}
  ports:
    - {name: http, port: {{ $values.service.port }}, targetPort: http}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "ptolemy.metadata" $component | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "ptolemy.metadata" $component | nindent 2 }}
spec:
  replicas: {{ $values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "ptolemy.selector" $component | nindent 6 }}
  template:
    metadata:
      {{- include "ptolemy.podMetadata" $component | nindent 6 }}
    spec:
      {{- include "ptolemy.ownPod" $ | nindent 6 }}
        {{- if eq $service "api" }}
        - {name: approvers, secret: {secretName: {{ include "ptolemy.approversSecret" $ | quote }}}}
        {{- end }}
      serviceAccountName: {{ include "ptolemy.name" $ }}-{{ $service }}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 75
      containers:
        - name: {{ $service }}
          command: [ptolemy, service, {{ $service }}, --port, "{{ $port }}"]
          terminationMessagePolicy: FallbackToLogsOnError
          {{- include "ptolemy.container" (list $ $values.resources) | nindent 10 }}
            {{- if eq $service "api" }}
            - {name: approvers, mountPath: /etc/ptolemy-approvers, readOnly: true}
            {{- end }}
          env:
            {{- include "ptolemy.env" $ | nindent 12 }}
            {{- include "ptolemy.secretEnv" (list "PTOLEMY_TOKEN" $auth "token") | nindent 12 }}
            {{- include "ptolemy.secretEnv" (list "PTOLEMY_BRAIN_API_KEY" $auth "brain-api-key") | nindent 12 }}
            {{- if eq $service "api" }}
            - {name: PTOLEMY_POLICY_APPROVERS, value: /etc/ptolemy-approvers}
            {{- end }}
            {{- if eq $service "health" }}
            - {name: PTOLEMY_HEALTH_OPERATOR_URL, value: "http://{{ include "ptolemy.name" $ }}-operator:8080/livez"}
            {{- end }}
          ports:
            - {name: http, containerPort: {{ $port }}}
          {{- include "ptolemy.liveness" $ | nindent 10 }}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 5
          lifecycle:
            {{- /* Keep serving until every node has stopped sending requests here. */}}
            preStop:
              sleep: {seconds: 5}
{{- end }}
