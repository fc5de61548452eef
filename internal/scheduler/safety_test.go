package scheduler_test

import (
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

// newHub has the clusters east and west with 8 CPUs each, and web with 4 ready replicas on east.
func newHub(annotation string) (*hubmodel.Hub, *hubmodel.Binding) {
	hub := hubmodel.New()
	hub.AddMember("east", 8)
	hub.AddMember("west", 8)
	web := hub.AddDeployment("web", 4, hubmodel.Dynamic().On("east")).Annotate(annotation)
	hub.Run(2 * time.Minute)
	return hub, web
}

// eachStrategy runs a test with Karmada's strategy, and with the annotation.
func eachStrategy(t *testing.T, test func(*testing.T, *hubmodel.Hub, *hubmodel.Binding)) {
	for name, annotation := range map[string]string{"karmada": "", "annotation": "{}"} {
		t.Run(name, func(t *testing.T) {
			hub, web := newHub(annotation)
			wantState(t, web, "east=4", scheduler.Success)
			test(t, hub, web)
		})
	}
}

func wantState(t *testing.T, b *hubmodel.Binding, clusters string, reason scheduler.Reason) {
	t.Helper()
	if b.String() != clusters || b.Status.Reason != reason {
		t.Fatalf("%s has %q and %s (%s), want %q and %s", b.Key, b, b.Status.Reason, b.Status.Message, clusters, reason)
	}
}

func wantObserved(t *testing.T, b *hubmodel.Binding, want bool) {
	t.Helper()
	if (b.Status.ObservedGeneration == b.Generation) != want {
		t.Fatalf("the generation is %d and the observed one %d: %s",
			b.Generation, b.Status.ObservedGeneration, b.Status.Message)
	}
}

func TestNoClusterFitKeepsWhatRuns(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		web.SetPlacement(hubmodel.Dynamic().On("eats"))
		hub.Run(time.Minute)
		wantState(t, web, "east=4", scheduler.NoClusterFit)
		wantObserved(t, web, false)

		web.Scale(3)
		hub.Run(time.Minute)
		wantState(t, web, "east=3", scheduler.NoClusterFit)

		web.SetPlacement(hubmodel.Dynamic().On("east"))
		hub.Run(time.Minute)
		wantState(t, web, "east=3", scheduler.Success)
		wantObserved(t, web, true)
	})
}

func TestTooLittleRoomAddsWhatFitsAndWaitsForRoom(t *testing.T) {
	hub, web := newHub("{}")
	other := hub.AddDeployment("other", 2, hubmodel.Dynamic().On("east"))
	hub.Run(2 * time.Minute)
	web.Scale(8)
	hub.Run(2 * time.Minute)
	wantState(t, web, "east=6", scheduler.Unschedulable)
	wantObserved(t, web, false)

	other.Scale(0)
	hub.Run(30 * time.Second)
	wantState(t, other, "", scheduler.Success)
	wantState(t, web, "east=8", scheduler.Success)
}

func TestAnEditToAFullClusterKeepsWhatRuns(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		hub.AddDeployment("other", 8, hubmodel.Dynamic().On("west"))
		hub.Run(2 * time.Minute)
		web.SetPlacement(hubmodel.Dynamic().On("west"))
		hub.Run(time.Hour)
		wantState(t, web, "east=4", scheduler.Unschedulable)
	})
}

func TestAMoveGrowsFirst(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		hub.Member("west").StartDelay = 3 * time.Minute
		web.SetPlacement(hubmodel.Dynamic().On("west"))
		hub.Run(2 * time.Minute)
		wantState(t, web, "east=4 west=4", scheduler.Success)
		wantObserved(t, web, false)

		web.Scale(3)
		hub.Run(30 * time.Second)
		wantState(t, web, "east=3 west=3", scheduler.Success)

		hub.Run(2 * time.Minute)
		wantState(t, web, "west=3", scheduler.Success)
		wantObserved(t, web, true)
	})
}

func TestABudgetOfMovesIsSpentOneReadyStepAtATime(t *testing.T) {
	hub, web := newHub("{}")
	web.SetPlacement(hubmodel.Dynamic())
	hub.Run(time.Minute)
	wantState(t, web, "east=4", scheduler.Success)

	web.Annotate("balanced: {maxMoves: 1}")
	var steps []string
	for _, write := range hub.Run(10 * time.Minute) {
		if write.Spec != nil && hubmodel.Format(write.Spec.Clusters) != hubmodel.Format(write.Binding.Clusters) {
			steps = append(steps, hubmodel.Format(write.Spec.Clusters))
		}
	}
	const want = "east=4 west=1, east=3 west=1, east=3 west=2, east=2 west=2"
	if strings.Join(steps, ", ") != want {
		t.Errorf("the steps are %q, want %s", steps, want)
	}
}

func TestReplicasThatDoNotStartGoElsewhere(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		hub.Member("west").Failing = true
		web.SetPlacement(hubmodel.Dynamic()).Scale(8)
		hub.Run(9 * time.Minute)
		if web.Counts()["west"] == 0 {
			t.Fatalf("it has %s, and so never tries west", web)
		}
		hub.Run(3 * time.Minute)
		wantState(t, web, "east=8", scheduler.Success)
	})
}

func TestReplicasThatTheDeschedulerTakesBackGoElsewhere(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		hub.Member("west").Failing = true
		web.SetPlacement(hubmodel.Dynamic()).Scale(8)
		hub.Run(2 * time.Minute)
		if !web.Deschedule("west") {
			t.Fatalf("there is nothing to take back from %s", web)
		}
		hub.Run(time.Minute)
		wantState(t, web, "east=8", scheduler.Success)
	})
}

func TestAnEvictionEndsOnlyWhenAllAreReady(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		web.SetPlacement(hubmodel.Dynamic())
		hub.Run(time.Minute)
		hub.Member("west").StartDelay = 3 * time.Minute
		hub.Member("east").SetTainted(true)
		web.Evict("east")
		hub.Run(2 * time.Minute)
		wantState(t, web, "west=4", scheduler.Success)
		wantObserved(t, web, false)

		hub.Run(2 * time.Minute)
		wantObserved(t, web, true)
		if web.IsEvicting() {
			t.Error("the eviction has not ended")
		}
	})
}

func TestRoomIsMadeBeforeItIsUsed(t *testing.T) {
	for name, want := range map[string]string{"moved aside": "east=2 west=2", "preempted": "east=2"} {
		t.Run(name, func(t *testing.T) {
			hub, web := newHub("{}")
			hub.Options.MaxMoves, hub.Options.Preempt = 5, true
			if name == "moved aside" {
				web.SetPlacement(hubmodel.Dynamic())
			}
			urgent := hub.AddDeployment("urgent", 6, hubmodel.Dynamic().On("east")).Annotate("{}")
			urgent.Edit(func(b *scheduler.Binding) { b.Priority = 10 })
			for range 10 * time.Minute / hubmodel.Tick {
				hub.Run(hubmodel.Tick)
				if hub.Member("east").Room() < 0 {
					t.Fatalf("east is overfull with %s and %s", web, urgent)
				}
			}
			wantState(t, urgent, "east=6", scheduler.Success)
			if web.String() != want {
				t.Errorf("web has %s, want %s", web, want)
			}
		})
	}
}

func TestSuspendedDispatchDropsNothing(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		web.SuspendDispatch(true)
		web.SetPlacement(hubmodel.Dynamic().On("west"))
		hub.Run(time.Hour)
		if web.Counts()["east"] != 4 {
			t.Fatalf("it has %s", web)
		}
		web.SuspendDispatch(false)
		hub.Run(2 * time.Minute)
		wantState(t, web, "west=4", scheduler.Success)
	})
}

func TestABadAnnotationChangesNothing(t *testing.T) {
	hub, web := newHub("{}")
	web.Annotate("targets: [{mni: 1}]").Scale(6)
	hub.Run(time.Minute)
	wantState(t, web, "east=4", scheduler.SchedulerError)
	if !strings.Contains(web.Status.Message, "targets[0].mni") {
		t.Errorf("the message does not name the field: %s", web.Status.Message)
	}
	web.Annotate("targets: [{min: 1}]")
	hub.Run(time.Minute)
	wantState(t, web, "east=6", scheduler.Success)
}

func TestATakeoverKeepsASplitWithinBounds(t *testing.T) {
	for annotation, want := range map[string]string{
		"": "east=5 west=1", "targets: [{min: 1}]": "east=5 west=1", "targets: [{min: 2}]": "east=4 west=2",
	} {
		hub, _ := newHub("")
		hub.Binding("web").Scale(0)
		api := hub.AddDeployment("api", 6, hubmodel.Static(nil)).PlaceAsOther(map[string]int32{"east": 5, "west": 1})
		hub.Run(2 * time.Minute)
		api.TakeOver().Annotate(annotation)
		hub.Run(2 * time.Minute)
		wantState(t, api, want, scheduler.Success)
		wantObserved(t, api, true)
	}
}

func TestAnOrphanKeepsItsSettings(t *testing.T) {
	hub, web := newHub("targets: [{max: 5}]")
	web.DeletePolicy()
	web.Scale(7)
	hub.Recheck = true
	hub.Run(time.Minute)
	wantState(t, web, "east=5", scheduler.Unschedulable)
}

func TestABurstIsNotPromisedTheSameRoomTwice(t *testing.T) {
	for _, annotation := range []string{"", "{}"} {
		hub := hubmodel.New()
		hub.AddMember("east", 4).SummaryDelay = 25 * time.Second
		hub.AddMember("west", 4).ReportDelay = 2 * time.Minute
		for i := range 20 {
			hub.AddDeployment(string(rune('a'+i)), 1, hubmodel.Dynamic()).Annotate(annotation)
			hub.Recheck = true
			hub.Run(hubmodel.Tick)
		}
		hub.Run(5 * time.Minute)
		if hub.Member("east").Room() != 0 || hub.Member("west").Room() != 0 {
			t.Errorf("with %q, east has %dm left and west %dm", annotation, hub.Member("east").Room(), hub.Member("west").Room())
		}
	}
}
