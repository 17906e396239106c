# See docs/kubernetes.md.

image:
  # Required. No image is published: build deploy/Dockerfile, and push it to a registry of your own.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullSecrets: []

# Required. A Secret whose entries become the gateway's environment, so that `config` can name them as ${NAME}.
# It must have POSTERN_SECRET_KEY and, for PostgreSQL, DATABASE_URL.
existingSecret: ""

# "sqlite" or "postgres". More than one replica needs "postgres".
database: sqlite
replicas: 1

# With SQLite the volume holds the home. With PostgreSQL it holds skills/, agents/ and functions/, which replicas share.
persistence:
  # False is allowed only with PostgreSQL and no agents.
  enabled: true
  existingClaim: ""
  storageClass: ""
  # More than one replica needs ReadWriteMany.
  accessMode: ReadWriteOnce
  size: 10Gi

# Where clients reach the gateway. The default suits `kubectl port-forward`.
externalUrl: http://127.0.0.1:8080

# Serves the host of externalUrl, which must then be https.
ingress:
  enabled: false
  className: ""
  annotations: {}
  # Leave it empty if TLS ends before the ingress.
  tlsSecretName: ""

# postern.toml, as YAML. The chart sets api.listen, api.external_url and database.url.
config: {}

# Enough for messages as large as the default limits allow. Stdio servers run in the same container.
resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 2Gi }

# Longer than limits.shutdown_timeout.
terminationGracePeriodSeconds: 30

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
