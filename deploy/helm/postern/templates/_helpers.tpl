{{- define "postern.name" -}}
{{ ternary .Release.Name (printf "%s-postern" .Release.Name) (contains "postern" .Release.Name) | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "postern.selector" -}}
app.kubernetes.io/name: postern
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "postern.metadata" -}}
name: {{ include "postern.name" . }}
labels:
  {{- include "postern.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* postern.toml: `config`, with the settings that follow from the other values. */}}
{{- define "postern.toml" -}}
{{- $name := include "postern.name" . }}
{{- $service := printf "%s.%s" $name .Release.Namespace }}
{{- $hosts := list $name $service (printf "%s.svc" $service) (printf "%s.svc.cluster.local" $service) }}
{{- $config := deepCopy .Values.config }}
{{- $api := default dict $config.api }}
{{- $_ := set $api "allowed_hosts" (concat (default list $api.allowed_hosts) $hosts) }}
{{- $_ = set $api "listen" "0.0.0.0:8080" }}
{{- $_ = set $api "external_url" .Values.externalUrl }}
{{- $_ = set $config "api" $api }}
{{- if eq .Values.database "postgres" }}
{{- $_ = set $config "database" (dict "url" "${DATABASE_URL}") }}
{{- end }}
{{- toToml $config }}
{{- end }}

{{/* What the init container and the gateway's have in common. Landlock, and so the standard sandbox, needs no privilege. */}}
{{- define "postern.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (default .Chart.AppVersion .Values.image.tag) | quote }}
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Kubernetes would send the pod's address as the Host, which the gateway refuses. */}}
{{- define "postern.probe" -}}
httpGet:
  path: {{ . }}
  port: http
  httpHeaders: [{ name: Host, value: localhost }]
timeoutSeconds: 10
{{- end }}
