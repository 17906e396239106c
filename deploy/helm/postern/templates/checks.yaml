{{- /* Refuses values that would lose data, or not work. It renders nothing. */}}
{{- with .Values }}
{{- $sqlite := eq .database "sqlite" }}
{{- $several := gt (int .replicas) 1 }}
{{- if not .image.repository }}
{{- fail "Set image.repository. No image is published: build deploy/Dockerfile, and push it to a registry of your own." }}
{{- end }}
{{- if not .existingSecret }}
{{- fail "Set existingSecret to a Secret that has POSTERN_SECRET_KEY and, for PostgreSQL, DATABASE_URL." }}
{{- end }}
{{- if and $sqlite $several }}
{{- fail "SQLite serves one replica. For more, set database to postgres." }}
{{- end }}
{{- if and $sqlite (not .persistence.enabled) }}
{{- fail "SQLite needs persistence.enabled, or the database would be lost with the pod." }}
{{- end }}
{{- if and $sqlite (eq .persistence.accessMode "ReadWriteMany") }}
{{- fail "SQLite needs a disk of its own, not a shared file system. Set persistence.accessMode to ReadWriteOnce." }}
{{- end }}
{{- if and .config.agents (not .persistence.enabled) }}
{{- fail "Agents need persistence.enabled, or their skills would be lost with the pod." }}
{{- end }}
{{- if and $several .persistence.enabled (ne .persistence.accessMode "ReadWriteMany") }}
{{- fail "Replicas share their skills and functions. Set persistence.accessMode to ReadWriteMany or, if you have none, persistence.enabled to false." }}
{{- end }}
{{- if and .ingress.enabled (not (hasPrefix "https://" .externalUrl)) }}
{{- fail "An ingress needs an https externalUrl, since keys and tokens pass through it." }}
{{- end }}
{{- if or .config.database (dig "api" "listen" "" .config) (dig "api" "external_url" "" .config) }}
{{- fail "The chart sets database, api.listen and api.external_url in config. Use the values database and externalUrl." }}
{{- end }}
{{- end }}
