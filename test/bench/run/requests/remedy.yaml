# Steer traffic away from a production cluster once its DNS has been down for five minutes.
subject: fleet/prod
now: "2026-03-01T12:00:00Z"
remedies:
  - name: dns
    actions: [TrafficControl]
    clusterAffinity: {labelSelector: env=prod}
    decisionMatches:
      anyOf:
        - {conditionType: DNSReady, operator: Equal, conditionStatus: "False", heldFor: 300s}
clusters:
  - name: east
    labels: {env: prod}
    conditions: [{type: DNSReady, status: "False", lastTransitionTime: "2026-03-01T11:50:00Z"}]
  - name: west
    labels: {env: prod}
    conditions: [{type: DNSReady, status: "False", lastTransitionTime: "2026-03-01T11:58:00Z"}]
  - name: lab
    labels: {env: dev}
    currentActions: [TrafficControl]
