package scheduler_test

import (
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

func wantMessage(t *testing.T, b *hubmodel.Binding, part string) {
	t.Helper()
	if !strings.Contains(b.Status.Message, part) {
		t.Fatalf("%s says %q, want %q in that", b.Key, b.Status.Message, part)
	}
}

const surviveAll = "balanced: {survive: {minAvailable: 100%}}"

// withCrashedWest has a total of 6, with 6 ready replicas on east and 6 crashed ones on west.
func withCrashedWest(t *testing.T, placement hubmodel.Placement, annotation string) (*hubmodel.Hub, *hubmodel.Binding) {
	hub := hubmodel.New()
	hub.AddMember("east", 20).SetLabel("env", "prod")
	west := hub.AddMember("west", 20).SetLabel("env", "prod")
	web := hub.AddDeployment("web", 6, placement.Where("env", "prod")).Annotate(annotation)
	hub.Run(2 * time.Minute)
	west.Failing = true
	west.Crash(web, 6)
	hub.Run(time.Minute)
	wantState(t, web, "east=6 west=6", scheduler.Success)
	return hub, web
}

func TestCrashedReplicasReplaceNothing(t *testing.T) {
	for name, c := range map[string]struct {
		placement  hubmodel.Placement
		annotation string
		edit       func(*hubmodel.Hub, *hubmodel.Binding)
		held, end  string
	}{
		"the healthy cluster is excluded": {
			hubmodel.Static(nil), surviveAll,
			func(_ *hubmodel.Hub, web *hubmodel.Binding) { web.SetPlacement(hubmodel.Static(nil).On("west")) },
			"east=6 west=6", "west=6",
		},
		"survive is removed": {
			hubmodel.Static(nil), surviveAll, func(_ *hubmodel.Hub, web *hubmodel.Binding) { web.Annotate("{}") },
			"east=6 west=3", "east=3 west=3",
		},
		"duplicated becomes divided": {
			hubmodel.Duplicated(), "",
			func(_ *hubmodel.Hub, web *hubmodel.Binding) { web.SetPlacement(hubmodel.Static(nil)) },
			"east=6 west=3", "east=3 west=3",
		},
		"a label changes": {
			hubmodel.Duplicated(), "",
			func(hub *hubmodel.Hub, _ *hubmodel.Binding) { hub.Member("east").SetLabel("env", "test") },
			"east=6 west=6", "west=6",
		},
		"the total is lowered too": {
			hubmodel.Duplicated(), "",
			func(_ *hubmodel.Hub, web *hubmodel.Binding) {
				web.SetPlacement(hubmodel.Duplicated().On("west")).Scale(4)
			},
			"east=4 west=4", "west=4",
		},
	} {
		t.Run(name, func(t *testing.T) {
			hub, web := withCrashedWest(t, c.placement, c.annotation)
			c.edit(hub, web)
			hub.Run(time.Minute)
			wantState(t, web, c.held, scheduler.Success)
			wantMessage(t, web, "until the replicas on west are ready")
			hub.Run(10 * time.Minute)
			wantState(t, web, c.held, scheduler.Unschedulable)

			hub.Member("west").Failing = false
			hub.Run(time.Minute)
			wantState(t, web, c.end, scheduler.Success)
			wantObserved(t, web, true)
		})
	}
}

func TestAnEditEndsAMoveThatWaitsForCrashedReplicas(t *testing.T) {
	hub, web := withCrashedWest(t, hubmodel.Duplicated(), "")
	web.SetPlacement(hubmodel.Duplicated().On("west"))
	hub.Run(time.Hour)
	web.SetPlacement(hubmodel.Duplicated().On("east"))
	hub.Run(hubmodel.Tick)
	wantState(t, web, "east=6", scheduler.Success)
	wantObserved(t, web, true)
}

func TestACrashHoldsNoStepThatLeavesTheTotalReady(t *testing.T) {
	hub, web := withCrashedWest(t, hubmodel.Duplicated(), "")
	web.Scale(2)
	hub.Run(hubmodel.Tick)
	wantState(t, web, "east=2 west=2", scheduler.Success)
	wantObserved(t, web, true)
}

func TestAMemberThatRunsFewerReplicasIsNamed(t *testing.T) {
	hub, web := newHub("")
	hub.Member("west").ReportDelay = time.Hour
	web.SetPlacement(hubmodel.Duplicated().On("west"))
	hub.Run(time.Minute)
	web.Reports["west"] = scheduler.Report{Applied: true, Replicas: new(int32(1)), Ready: new(int32(1))}
	hub.Run(10 * time.Minute)
	wantState(t, web, "east=4 west=4", scheduler.Unschedulable)
	wantMessage(t, web, "west was given 4 replicas but reports only 1. Look for an OverridePolicy")
}

func TestACapThatLeavesAFloorUnmetIsNoSuccess(t *testing.T) {
	for _, annotation := range []string{"targets: [{min: 1}]", "balanced: {survive: {minAvailable: 50%}}"} {
		hub, _ := newHub("")
		hub.Member("west").Failing = true
		api := hub.AddDeployment("api", 4, hubmodel.Static(nil)).Annotate(annotation)
		hub.Run(12 * time.Minute)
		wantState(t, api, "east=4", scheduler.Unschedulable)
		wantMessage(t, api, "capped at west=0")

		hub.Member("west").Failing = false
		hub.Run(12 * time.Minute)
		if api.Status.Reason != scheduler.Success || api.Ready("west") == 0 {
			t.Errorf("with %q it has %s after the cap, and says %q", annotation, api, api.Status.Message)
		}
	}
}

func TestACapIsNamedWithoutTheAnnotation(t *testing.T) {
	hub, web := newHub("")
	hub.Member("west").Failing = true
	web.SetPlacement(hubmodel.Dynamic().On("west"))
	hub.Run(11 * time.Minute)
	wantState(t, web, "east=4", scheduler.Unschedulable)
	wantMessage(t, web, "capped at west=0. Within those caps it cannot be placed")
}

func TestReportsCountAgainOnceTheLowerCountIsReported(t *testing.T) {
	hub, web := newHub("")
	web.SetPlacement(hubmodel.Static(nil))
	hub.Run(2 * time.Minute)
	web.Scale(2)
	hub.Run(2 * hubmodel.Tick)
	web.SetPlacement(hubmodel.Static(nil).On("west"))
	hub.Run(scheduler.DefaultSummaryLag)
	wantState(t, web, "west=2", scheduler.Success)
}

func TestTheDeadlineWaitsForAReportThatIsInDoubt(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		hub.Options.ReadyTimeout = 20 * time.Second
		web.Scale(1)
		hub.Pass()
		web.Scale(4)
		for range 2 * time.Minute / hubmodel.Tick {
			hub.Run(hubmodel.Tick)
			wantState(t, web, "east=4", scheduler.Success)
		}
	})
}
