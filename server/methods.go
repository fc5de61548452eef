package server

import (
	"context"
	"runtime"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/batch"
	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/admission"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/metrics"
	"github.com/umpire/umpire/server/internal/pipeline"
	"github.com/umpire/umpire/service"
	"github.com/umpire/umpire/service/placement"
	"github.com/umpire/umpire/service/plan"
)

// newPipeline gives each RPC its handler, its permission and its limits.
func newPipeline(
	draining context.Context, config Config, m *metrics.Metrics, guard *auth.Guard, recorder *history.Recorder,
) *pipeline.Pipeline {
	limits := config.Limits
	p := pipeline.New(pipeline.Options{
		Logger:      config.Logger,
		Metrics:     m,
		Tracing:     config.Tracing,
		Guard:       guard,
		Recorder:    recorder,
		Draining:    draining,
		MaxValues:   limits.Values,
		BatchLimits: batch.Limits{Requests: limits.Decision.BatchRequests, ReplyBytes: limits.Decision.RenderBytes},
	})
	classes := admission.New(admission.Limits{
		InFlight:      limits.InFlight,
		InFlightBytes: limits.InFlightBytes,
		Schedules:     limits.Schedules,
		Plans:         limits.Plans,
		HistoryReads:  limits.HistoryReads,
		Streams:       limits.Streams,
		HeavySlots:    max(1, runtime.GOMAXPROCS(0)/2), // the other cores stay free for small calls
	})
	m.WatchAdmission(classes.Queues)

	decider := service.New(service.WithLimits(limits.Decision))
	decisions := pipeline.Policy{
		Permission: auth.Decide, Class: classes.Decisions, Timeout: limits.CallTimeout,
		MaxBytes: limits.RequestBytes, MaxBytesFlag: "max-request-bytes",
	}
	p.AddDecisions(decider, decisions, classes.Schedules)
	p.AddBatches(decisions, classes.Streams)

	renderLimits := placement.Limits{RenderBytes: limits.Decision.RenderBytes, Depth: limits.Decision.Depth}
	planner := plan.New(plan.WithLimits(limits.Plan), plan.WithRenderLimits(renderLimits))
	planMethod := pipeline.Unary(decision.Plan.Method, planner.Plan)
	planMethod.RecordAs = &decision.Plan
	p.Add(planMethod, pipeline.Policy{
		Permission: auth.Decide, Class: classes.Plans, Timeout: limits.PlanTimeout,
		MaxBytes: limits.PlanRequestBytes, MaxBytesFlag: "max-plan-request-bytes",
	})

	addHistory(p, classes, &history.Service{
		Recorder:       recorder,
		Decider:        explainer{decider, classes.Schedules},
		StateRetention: config.History.stateRetention(),
	})
	return p
}

func addHistory(p *pipeline.Pipeline, classes *admission.Controller, h *history.Service) {
	reads := pipeline.Policy{
		Permission: auth.History, Class: classes.HistoryReads, Timeout: 30 * time.Second,
		MaxBytes: admission.SmallBytes, MaxBytesFlag: "history-request-bytes",
	}
	p.Add(pipeline.Unary(umpirev1.HistoryService_ListDecisions_FullMethodName, h.List), reads)
	p.Add(pipeline.Unary(umpirev1.HistoryService_GetDecision_FullMethodName, h.Get), reads)
	p.Add(pipeline.Unary(umpirev1.HistoryService_CountDecisions_FullMethodName, h.Count), reads)
	p.Add(pipeline.Unary(umpirev1.HistoryService_ListPlacements_FullMethodName, h.ListPlacements), reads)
	p.Add(pipeline.Unary(umpirev1.HistoryService_SummarizePlacements_FullMethodName, h.SummarizePlacements), reads)

	// A caller that may decide can already replace a subject's rows. One that may only read cannot change them.
	writes := reads
	writes.Permission = auth.Decide
	p.Add(pipeline.Unary(umpirev1.StateService_ForgetSubject_FullMethodName, h.ForgetSubject), writes)

	watches := reads
	watches.Class = classes.Streams
	watches.Timeout = 0
	p.Add(pipeline.ServerStream(umpirev1.HistoryService_WatchDecisions_FullMethodName, h.Watch), watches)
}

// explainer decides recorded requests again. A schedule or a large render waits for a slot of the schedules.
type explainer struct {
	*service.Service
	schedules *admission.Class
}

func (e explainer) ScheduleFleet(
	ctx context.Context, req *umpirev1.ScheduleFleetRequest,
) (*umpirev1.ScheduleFleetResponse, error) {
	ticket := e.schedules.NewTicket()
	defer ticket.Release()
	if err := ticket.AwaitSlot(ctx, e.schedules); err != nil {
		return nil, err
	}
	return e.Service.ScheduleFleet(ctx, req)
}

func (e explainer) MergePlacement(
	ctx context.Context, req *umpirev1.MergePlacementRequest,
) (*umpirev1.MergePlacementResponse, error) {
	if decision.Placement.IsExpensive(req, proto.Size(req)) {
		ticket := e.schedules.NewTicket()
		defer ticket.Release()
		if err := ticket.AwaitSlot(ctx, e.schedules); err != nil {
			return nil, err
		}
	}
	return e.Service.MergePlacement(ctx, req)
}
