{{- $name := include "postern.name" . }}
{{- $postgres := eq .Values.database "postgres" }}
{{- $persistence := .Values.persistence }}
{{- $home := "/var/lib/postern/home" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "postern.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    # Unless the volume can be shared, the old pod must let go of it first.
    type: {{ ternary "Recreate" "RollingUpdate" (and $persistence.enabled (ne $persistence.accessMode "ReadWriteMany")) }}
  selector:
    matchLabels:
      {{- include "postern.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "postern.selector" . | nindent 8 }}
      # The checksum replaces the pods when the configuration changes.
      annotations: {{ merge (dict "checksum/config" (include "postern.toml" . | sha256sum)) .Values.podAnnotations | toJson }}
    spec:
      # Stdio servers run in this pod, and must not find a token for the cluster.
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pod's pause process then reaps orphans, as `docker run --init` does.
      shareProcessNamespace: true
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        # Otherwise each start would make the database readable by the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        # A volume's top folder belongs to root, and so would a home that was made only to mount a file in.
        - name: make-home
          {{- include "postern.container" . | nindent 10 }}
          command: [mkdir, -p, -m, "700", {{ $home }}]
          volumeMounts:
            - { name: {{ ternary "local" "data" $postgres }}, mountPath: {{ dir $home }} }
      containers:
        - name: postern
          {{- include "postern.container" . | nindent 10 }}
          args: [serve]
          ports:
            - { name: http, containerPort: 8080 }
          envFrom:
            - secretRef: { name: {{ quote .Values.existingSecret }} }
          env:
            - { name: POSTERN_HOME, value: {{ $home }} }
            # Named here too, so that the pod does not start without them.
            {{- range ternary (list "POSTERN_SECRET_KEY" "DATABASE_URL") (list "POSTERN_SECRET_KEY") $postgres }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: { name: {{ quote $.Values.existingSecret }}, key: {{ . }} }
            {{- end }}
          startupProbe:
            {{- include "postern.probe" "/api/v1/health" | nindent 12 }}
            # A migration may take minutes.
            periodSeconds: 2
            failureThreshold: 900
          livenessProbe:
            {{- include "postern.probe" "/api/v1/health" | nindent 12 }}
          readinessProbe:
            {{- include "postern.probe" "/api/v1/health/ready" | nindent 12 }}
          volumeMounts:
            - { name: {{ ternary "local" "data" $postgres }}, mountPath: {{ dir $home }} }
            - { name: config, mountPath: {{ $home }}/postern.toml, subPath: postern.toml, readOnly: true }
            {{- if and $postgres $persistence.enabled }}
            {{- range list "skills" "agents" "functions" }}
            - { name: data, mountPath: {{ $home }}/{{ . }}, subPath: {{ . }} }
            {{- end }}
            {{- end }}
            - { name: tmp, mountPath: /tmp }
            - { name: user, mountPath: /home/node }
      volumes:
        - { name: config, configMap: { name: {{ $name }} } }
        - { name: tmp, emptyDir: {} }
        - { name: user, emptyDir: {} }
        {{- if $postgres }}
        - { name: local, emptyDir: {} }
        {{- end }}
        {{- if $persistence.enabled }}
        - { name: data, persistentVolumeClaim: { claimName: {{ default $name $persistence.existingClaim | quote }} } }
        {{- end }}
