// Package controller is the loop of umpire-scheduler. It has one work item: a pass over the whole hub.
package controller

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/umpire/umpire/cmd/umpire-scheduler/internal/hub"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/shadow"
)

const (
	// burstDelay is how long to collect events before a pass.
	burstDelay = 200 * time.Millisecond
	// restFactor is how many times as long as it took to decide the loop then rests. So it uses a third of a core.
	restFactor = 2
	maxRest    = 10 * time.Second

	firstRetry = time.Second
	maxRetry   = 30 * time.Second
)

// Config is the controller's settings.
type Config struct {
	// Name is the scheduler name of the bindings to take.
	Name    string
	Options scheduler.Options
	// Shadow compares those bindings with umpire's answers, and writes nothing.
	Shadow bool
	// MayWrite is asked before each patch. It is false once the lease may be lost.
	MayWrite func() bool
	Log      *zap.Logger
	Metrics  *Metrics
}

// loop holds what lasts from one pass to the next. Passes never run at the same time.
type loop struct {
	Config
	// client reads from the caches, and writes to the API server.
	client   client.Client
	events   record.EventRecorder
	now      func() time.Time
	decide   func(context.Context, scheduler.World, scheduler.Options) scheduler.Plan
	observer shadow.Observer

	bindings map[string]*tracked
	clusters map[string]*hub.Cluster
	recheck  bool
	// failures counts the passes in a row in which a decision failed, or writes were left out.
	failures  int
	restUntil time.Time
}

func newLoop(config Config, c client.Client, events record.EventRecorder) *loop {
	return &loop{
		Config: config, client: c, events: events, now: time.Now, decide: scheduler.Decide,
		observer: shadow.Observer{Ask: config.Options.Ask}, recheck: true,
	}
}

// Add adds the controller to a manager, which starts it when it has the lease.
// The first pass waits until every cache has synced.
func Add(m manager.Manager, config Config) error {
	l := newLoop(config, m.GetClient(), m.GetEventRecorderFor(config.Name+"-scheduler"))
	c, err := controller.New("scheduler", m, controller.Options{Reconciler: l, CacheSyncTimeout: 10 * time.Minute})
	if err != nil {
		return err
	}
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	askForPass := func(q queue) { q.AddAfter(reconcile.Request{}, burstDelay) }
	onChange := handler.Funcs{
		CreateFunc: func(_ context.Context, _ event.CreateEvent, q queue) { askForPass(q) },
		UpdateFunc: func(_ context.Context, _ event.UpdateEvent, q queue) { askForPass(q) },
		DeleteFunc: func(_ context.Context, _ event.DeleteEvent, q queue) { askForPass(q) },
	}
	for _, kind := range hub.Kinds() {
		err = errors.Join(err, c.Watch(source.Kind(m.GetCache(), kind.Object, onChange)))
	}
	return err
}

// Reconcile makes one pass.
func (l *loop) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	select {
	case <-ctx.Done():
		return reconcile.Result{}, nil
	case <-time.After(l.restUntil.Sub(l.now())):
	}
	wake, err := l.pass(ctx)
	if err != nil && ctx.Err() == nil {
		l.failures++
		l.Log.Error("the pass is incomplete, and will be repeated", zap.Error(err))
		wake = earliest(wake, l.now().Add(retryDelay(l.failures)))
	} else {
		l.failures = 0
	}
	if wake.IsZero() {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{RequeueAfter: max(wake.Sub(l.now()), time.Millisecond)}, nil
}

// pass returns when the next pass is due if nothing changes, or zero.
func (l *loop) pass(ctx context.Context) (wake time.Time, err error) {
	start := l.now()
	world, err := l.readWorld(ctx)
	if err != nil {
		return time.Time{}, err
	}
	if l.Shadow {
		defer l.endDecision(start)
		return time.Time{}, l.compare(ctx, world)
	}
	plan := l.decide(ctx, world, l.optionsFor(world))
	l.endDecision(start)
	defer l.countBindings()
	// A binding that is left out of this pass still needs its test against the clusters.
	isWhole := plan.Err == nil && l.nextRetry().IsZero()
	isLate, err := l.writeAll(ctx, plan.Writes)
	if err != nil {
		return plan.Wake, errors.Join(plan.Err, err)
	}
	if isLate {
		return l.now(), plan.Err
	}
	retry := l.nextRetry()
	if isWhole && retry.IsZero() {
		l.recheck = false
	}
	return earliest(plan.Wake, retry), plan.Err
}

// optionsFor allows no moves aside while a binding that has given way has a hold. The decision leaves that binding
// out, so it would not know that the budget is spent, and would move or preempt another for the same room.
func (l *loop) optionsFor(world scheduler.World) scheduler.Options {
	options := l.Options
	for _, b := range world.Bindings {
		if l.bindings[b.Key].hold != nil && b.Record != nil && !b.Record.GaveWayAt.IsZero() {
			options.MaxMoves, options.Preempt = 0, false
		}
	}
	return options
}

func (l *loop) endDecision(start time.Time) {
	took := l.now().Sub(start)
	l.Metrics.passSeconds.Observe(took.Seconds())
	l.restUntil = l.now().Add(min(restFactor*took, maxRest))
}

// countBindings counts what is stored, and not what was decided: a write may have been refused.
func (l *loop) countBindings() {
	byReason := map[scheduler.Reason]int{}
	moving := 0
	for _, t := range l.bindings {
		b := t.latest.Value(l.Name)
		if !b.Ours {
			continue
		}
		byReason[b.Status.Reason]++
		if b.Record != nil && b.Record.Goal != nil {
			moving++
		}
	}
	for _, reason := range reasons {
		l.Metrics.bindings.WithLabelValues(string(reason)).Set(float64(byReason[reason]))
	}
	l.Metrics.moving.Set(float64(moving))
}

// compare logs how the new answers of Karmada's own scheduler compare with umpire's.
func (l *loop) compare(ctx context.Context, world scheduler.World) error {
	reports, verdicts, err := l.observer.Observe(ctx, world)
	for _, r := range reports {
		l.Log.Info("compared", zap.String("binding", r.Key), zap.String("verdict", string(r.Verdict)),
			zap.String("karmada", r.Karmada), zap.String("umpire", r.Umpire), zap.String("balanced", r.Balanced),
			zap.Int64("moves", r.Moves), zap.String("note", r.Note))
	}
	if err != nil {
		return err
	}
	l.recheck = false
	for _, verdict := range []shadow.Verdict{shadow.Agrees, shadow.Differs, shadow.NotCompared} {
		l.Metrics.verdicts.WithLabelValues(string(verdict)).Set(float64(verdicts[verdict]))
	}
	return nil
}

// retryDelay doubles with each failure in a row.
func retryDelay(failures int) time.Duration { return min(firstRetry<<min(failures-1, 10), maxRetry) }

// earliest takes a zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
