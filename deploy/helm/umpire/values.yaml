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

# The server. The values from here to extraVolumeMounts are for it, unless they say otherwise.
server:
  enabled: true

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
  # How long the current state keeps an answer that is not given again, such as 720h.
  # If it is empty: 30 days, or postgres.retention if that is longer.
  stateRetention: ""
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
# For the scheduler too.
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

# It also gives the scheduler a budget, which is always 1.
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
# httpFrom also says who may read the scheduler's metrics.
networkPolicy:
  enabled: false
  grpcFrom:
    - podSelector: {}
  httpFrom:
    - podSelector: {}

# It also scrapes the scheduler, whose metrics need no token.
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

# For the Pods of both the server and the scheduler.
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []

# For the server's Pods.
affinity: {}
# If empty, replicas prefer different nodes and zones.
topologySpreadConstraints: []

# umpire-scheduler, a second scheduler for Karmada. It does not need the server.
scheduler:
  enabled: false
  # One replica holds the lease and writes. Shadow mode runs one replica at most.
  replicas: 2

  # A Secret with a kubeconfig for the Karmada API server under this key.
  kubeconfig:
    secret: ""
    key: kubeconfig
  # Karmada's APIs are in the cluster that runs the Pod. The Pod's ServiceAccount gets the role, and needs no kubeconfig.
  inCluster: false

  # The scheduler's role, which must be in the Karmada API server.
  rbac:
    # Install the role and its account, and nothing else. Set it only for the release in the Karmada API server.
    only: false
    # Give the role to this user, such as a certificate's name or system:serviceaccount:NAMESPACE:NAME.
    # If it is empty, the chart makes a ServiceAccount and a token.
    user: ""
    # The Karmada API server as the Pod reaches it, for the kubeconfig that is made from that token.
    url: https://karmada-apiserver.karmada-system.svc.cluster.local:5443

  # It takes the policies with this schedulerName.
  name: umpire
  # Only report on the bindings of Karmada's own scheduler. The role is then read-only.
  shadow: false
  # The budget for moving its own running replicas to make room for others.
  maxMoves: 0
  # Let a binding take the room of one with a lower priority. It needs maxMoves.
  preempt: false
  # How long new replicas have to become ready.
  readyTimeout: 10m
  # How long a cluster's resource summary may lag behind its Pods.
  summaryLag: 30s
  # The namespace of the lease NAME-scheduler, in the Karmada API server.
  leaseNamespace: karmada-system

  # Ask this release's server, so that its history has the decisions. If it is down, the scheduler decides in process.
  server:
    enabled: false
    # A Secret whose key "token" is one of auth.tokenSecret's tokens. Not needed with auth.tokenReview.
    tokenSecret: ""
    # With TLS, a Secret with the ca.crt that signed the server's certificate. By default, the server's own Secret.
    caSecret: ""

  # The soft memory limit of its garbage collector. Keep it well under resources.limits.memory.
  memoryLimit: 512Mi
  resources:
    requests:
      cpu: 250m
      memory: 512Mi
    limits:
      memory: 768Mi

  # Any other flag of umpire-scheduler, such as --leader-elect-lease-duration=30s.
  extraArgs: []
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  affinity: {}
