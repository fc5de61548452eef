image: {repository: registry.example.com/umpire, tag: v1}
imagePullSecrets: [{name: registry}]
auth:
  tokenReview: {audience: fleet}
  tokenSecret: tokens
  allowDecide: ["system:serviceaccount:everything:c*", certified]
  allowHistory: ["system:serviceaccount:everything:reader"]
tls:
  certManager: {enabled: true, issuerRef: {name: ca}, extraDNSNames: [umpire.example.com]}
  clientCASecret: clients
history:
  record: changes
  stateRetention: 48h
  postgres: {secret: database, retention: 24h}
shutdown: {delaySeconds: 1, timeoutSeconds: 30}
maxInFlight: 1000000 # Helm prints a number this large as 1e+06 unless told otherwise
autoscaling: {enabled: true}
networkPolicy:
  enabled: true
  grpcFrom: []
  httpFrom: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}]
serviceMonitor: {enabled: true, tokenSecret: scrape, labels: {release: prometheus}}
extraArgs: [--max-items=50000]
extraEnv: [{name: UMPIRE_MAX_PLANS, value: "2"}]
extraVolumes: [{name: database-ca, secret: {secretName: clients}}]
extraVolumeMounts: [{name: database-ca, mountPath: /etc/database}]
podLabels: {team: fleet}
podAnnotations: {example.com/owner: fleet}
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: fleet, operator: Exists}]
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {team: fleet}}}
topologySpreadConstraints: [{topologyKey: rack, maxSkew: 2, whenUnsatisfiable: DoNotSchedule}]
