# Only the message is new.
subject: deployment/shop/web
updateMessage: true
conditions:
  - {type: Spread, status: "True", reason: Placed, message: on 2 clusters, lastTransitionTime: "2026-03-01T11:00:00Z"}
set:
  - {type: Spread, status: "True", reason: Placed, message: on 3 clusters}
