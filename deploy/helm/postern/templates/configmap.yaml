apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "postern.metadata" . | nindent 2 }}
data:
  postern.toml: |
    {{- include "postern.toml" . | nindent 4 }}
