# docs/deploy.md explains these values. A key that is not here is refused.

image:
  # No image is published: build the Dockerfile, push it, and name it here.
  repository: umpire
  tag: dev
  # A digest such as sha256:0123abcd. If it is set, the tag is ignored.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
fullnameOverride: ""

# Ignored with autoscaling.
replicas: 2

auth:
  # Authenticate callers with their ServiceAccount token, which must be issued for this audience.
  tokenReview:
    enabled: true
    audience: umpire
  # A Secret whose key "tokens" has lines of NAME TOKEN [decide,history].
  tokenSecret: ""
  # Who may decide, and who may read history: system:serviceaccount:NAMESPACE:NAME, or the name
  # of a token or client certificate. A trailing * matches a prefix. By default nobody may.
  allowDecide: []
  allowHistory: []
  # Serve /metrics to anyone, and not only to authenticated callers.
  openMetrics: false
  # Serve everything to anyone. Every kind of authentication must then be off.
  insecure: false

# TLS covers both ports. Give a Secret, or let cert-manager make one.
tls:
  # A Secret with tls.crt and tls.key.
  secret: ""
  certManager:
    enabled: false
    issuerRef:
      name: ""
      kind: Issuer
      group: cert-manager.io
    # Names to add to those of the two Services.
    extraDNSNames: []
  # A Secret with ca.crt. Callers can authenticate with a certificate that it signed.
  clientCASecret: ""
clusterDomain: cluster.local

history:
  enabled: true
  # all, or changes (which includes warnings and refusals).
  record: all
  # Without PostgreSQL each replica keeps only its own decisions, until it stops.
  postgres:
    # A Secret with a postgres:// URL under this key.
    secret: ""
    key: url
    retention: 168h

# A stopping replica is unready for delaySeconds, so that callers move away, and then drains.
# timeoutSeconds limits the whole stop, and must be at least twice the delay.
shutdown:
  delaySeconds: 5
  timeoutSeconds: 20

maxInFlight: 128
logLevel: info
# An OTLP/gRPC collector for traces, such as http://collector:4317.
otlpEndpoint: ""

# The soft memory limit of the server's garbage collector. Keep it well under resources.limits.memory.
memoryLimit: 192Mi
resources:
  requests:
    cpu: 250m
    memory: 256Mi
  limits:
    memory: 512Mi

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 6
  # A percentage of resources.requests.cpu.
  targetCPUPercent: 70

# Who may connect to each port, as NetworkPolicy peers. An empty list closes the port.
networkPolicy:
  enabled: false
  grpcFrom:
    - podSelector: {}
  httpFrom:
    - podSelector: {}

serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
  # A Secret whose key "token" is one of auth.tokenSecret's tokens. Not needed with auth.openMetrics.
  tokenSecret: ""
  # With TLS, a Secret with the ca.crt that signed the server's certificate. By default, the server's own Secret.
  caSecret: ""

# Any other flag of umpire serve, such as --max-items=50000.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# If empty, replicas prefer different nodes and zones.
topologySpreadConstraints: []
