# The REST routes. They are here and not in annotations, so that the .proto files do not import googleapis.
type: google.api.Service
config_version: 3
http:
  rules:
    - selector: umpire.v1.DecisionService.ResolveOwnership
      post: /v1/ownership:resolve
      body: "*"
    - selector: umpire.v1.DecisionService.CalculateRemedyActions
      post: /v1/remedies:calculate
      body: "*"
    - selector: umpire.v1.DecisionService.SplitReplicas
      post: /v1/replicas:split
      body: "*"
    - selector: umpire.v1.DecisionService.MergePlacement
      post: /v1/placement:merge
      body: "*"
    - selector: umpire.v1.DecisionService.UpdateConditions
      post: /v1/conditions:update
      body: "*"
    - selector: umpire.v1.DecisionService.ScheduleFleet
      post: /v1/fleet:schedule
      body: "*"
    - selector: umpire.v1.PlanService.Plan
      post: /v1/plan
      body: "*"
    - selector: umpire.v1.HistoryService.ListDecisions
      get: /v1/decisions
    - selector: umpire.v1.HistoryService.GetDecision
      get: /v1/decisions/{id}
    - selector: umpire.v1.HistoryService.CountDecisions
      get: /v1/decisions:count
    - selector: umpire.v1.HistoryService.WatchDecisions
      get: /v1/decisions:watch
    - selector: umpire.v1.DecisionService.BatchDecide
      post: /v1/decisions:batch
      body: "*"
    - selector: umpire.v1.HistoryService.ListPlacements
      get: /v1/placements
    - selector: umpire.v1.HistoryService.SummarizePlacements
      get: /v1/placements:summary
    - selector: umpire.v1.StateService.ForgetSubject
      post: /v1/placements:forget
      body: "*"
