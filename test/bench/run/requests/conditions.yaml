# Ready changes status, Spread only its message, and Paused goes.
subject: deployment/shop/web
now: "2026-03-01T12:00:00Z"
conditions:
  - {type: Ready, status: "False", reason: Starting, lastTransitionTime: "2026-03-01T11:00:00Z"}
  - {type: Spread, status: "True", reason: Placed, message: on 2 clusters, lastTransitionTime: "2026-03-01T11:00:00Z"}
  - {type: Paused, status: "False", reason: Resumed, lastTransitionTime: "2026-03-01T10:00:00Z"}
set:
  - {type: Ready, status: "True", reason: Running}
  - {type: Spread, status: "True", reason: Placed, message: on 3 clusters}
remove: [Paused]
