package scheduler_test

import (
	"testing"
	"time"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

// addUrgent adds a binding with a high priority, whose replicas take two CPUs each.
func addUrgent(hub *hubmodel.Hub, replicas int32, clusters ...string) *hubmodel.Binding {
	urgent := hub.AddDeployment("urgent", replicas, hubmodel.Dynamic().On(clusters...)).Annotate("{}")
	urgent.Priority, urgent.Requirements.Request[capacity.CPU] = 10, 2000
	return urgent
}

func wantRest(t *testing.T, hub *hubmodel.Hub) {
	t.Helper()
	hub.Run(30 * time.Minute)
	for _, write := range hub.Run(30 * time.Minute) {
		t.Fatalf("it still writes to %s: %+v", write.Binding.Key, write.Spec)
	}
}

func TestABindingDoesNotRebalanceIntoTheRoomThatItGaveUp(t *testing.T) {
	hub := hubmodel.New()
	hub.Options.MaxMoves = 10
	hub.AddMember("east", 4).ReportDelay = 40 * time.Second
	hub.AddMember("west", 4)
	web := hub.AddDeployment("web", 2, hubmodel.Dynamic()).Annotate("balanced: {maxMoves: 2}")
	hub.Run(hubmodel.Tick)
	urgent := addUrgent(hub, 2, "west")
	wantRest(t, hub)
	wantState(t, urgent, "west=2", scheduler.Success)
	wantState(t, web, "east=2", scheduler.Success)
}

func TestAVictimDoesNotTakeTheRestOfTheRoom(t *testing.T) {
	hub := hubmodel.New()
	hub.Options.MaxMoves, hub.Options.Preempt = 10, true
	hub.AddMember("east", 4)
	web := hub.AddDeployment("web", 3, hubmodel.Dynamic()).Annotate("{}")
	hub.Run(2 * time.Minute)
	urgent := addUrgent(hub, 1, "east")
	hub.Run(2 * scheduler.DefaultSummaryLag)
	wantState(t, web, "east=2", scheduler.Unschedulable)
	wantRest(t, hub)
	wantState(t, urgent, "east=1", scheduler.Success)
}

func TestNothingIsPreemptedForRoomThatStaysTaken(t *testing.T) {
	hub := hubmodel.New()
	hub.Options.MaxMoves, hub.Options.Preempt = 10, true
	hub.AddMember("east", 3)
	web := hub.AddDeployment("web", 1, hubmodel.Dynamic()).Annotate("{}")
	stuck := hub.Add("stuck", hubmodel.Worker, 2, hubmodel.Dynamic()).Annotate("{}")
	hub.Run(2 * time.Minute)
	stuck.Annotate("targets: [{max: 1}]") // its second replica has no other place, and so it stays
	addUrgent(hub, 1, "east")
	wantRest(t, hub)
	wantState(t, web, "east=1", scheduler.Success)
}

func TestASuspendedVictimStillHoldsTheBudget(t *testing.T) {
	hub := hubmodel.New()
	hub.Options.MaxMoves, hub.Options.Preempt = 10, true
	hub.AddMember("east", 4)
	first := hub.AddDeployment("first", 2, hubmodel.Dynamic()).Annotate("{}")
	second := hub.AddDeployment("second", 2, hubmodel.Dynamic()).Annotate("{}")
	second.Priority = 1
	hub.Run(2 * time.Minute)
	urgent := addUrgent(hub, 1, "east")
	hub.Run(2 * scheduler.DefaultSummaryLag)
	wantState(t, first, "", scheduler.Unschedulable)
	first.Edit(func(b *scheduler.Binding) { b.Ours = false })
	hub.Run(hubmodel.Tick)
	wantState(t, second, "east=2", scheduler.Success)
	hub.Run(2 * time.Minute)
	wantState(t, urgent, "east=1", scheduler.Success)
}

func TestATakeoverStillCountsReplicasThatTheSummaryLacks(t *testing.T) {
	hub := hubmodel.New()
	hub.AddMember("east", 4).SummaryDelay = 25 * time.Second
	api := hub.AddDeployment("api", 4, hubmodel.Dynamic()).PlaceAsOther(map[string]int32{"east": 4})
	hub.Run(10 * time.Second)
	api.TakeOver()
	web := hub.AddDeployment("web", 1, hubmodel.Dynamic())
	hub.Run(time.Minute)
	wantState(t, web, "", scheduler.Unschedulable)
}

func TestAMoveWhoseRecordIsDeletedStillWaits(t *testing.T) {
	for name, placement := range map[string]hubmodel.Placement{
		"divided": hubmodel.Dynamic(), "duplicated": hubmodel.Duplicated(),
	} {
		t.Run(name, func(t *testing.T) {
			hub, web := newHub("")
			hub.Member("west").StartDelay = 3 * time.Minute
			web.SetPlacement(placement.On("west"))
			hub.Run(time.Minute)
			web.DeleteRecord()
			hub.Run(time.Minute)
			wantState(t, web, "east=4 west=4", scheduler.Success)
			hub.Run(3 * time.Minute)
			wantState(t, web, "west=4", scheduler.Success)
		})
	}
}

func TestAFullHubAsksNothingUntilThereIsRoom(t *testing.T) {
	hub, web := newHub("{}")
	web.SetPlacement(hubmodel.Dynamic()).Scale(17)
	hub.Run(2 * time.Minute)
	hub.SetServerDown(true)
	if plan := hub.Pass(); plan.Err != nil {
		t.Fatalf("it asked: %v", plan.Err)
	}
	hub.SetServerDown(false)
	hub.Member("west").CPUs++
	hub.Run(time.Minute)
	wantState(t, web, "east=8 west=9", scheduler.Success)
}

func TestAMinIsMetWhenRoomAppears(t *testing.T) {
	hub, web := newHub("{}")
	other := hub.AddDeployment("other", 8, hubmodel.Dynamic().On("west"))
	hub.Run(2 * time.Minute)
	web.SetPlacement(hubmodel.Dynamic()).Annotate("targets: [{min: 1}]")
	hub.Run(2 * time.Minute)
	wantState(t, web, "east=4", scheduler.Unschedulable)

	other.Scale(7)
	hub.Run(2 * time.Minute)
	wantState(t, web, "east=3 west=1", scheduler.Success)
}

func TestAHigherPriorityThatNeedsNoRoomHoldsNobodyBack(t *testing.T) {
	hub := hubmodel.New()
	hub.Options.MaxMoves, hub.Options.Preempt = 10, true
	hub.AddMember("east", 4)
	web := hub.AddDeployment("web", 4, hubmodel.Dynamic()).Annotate("{}")
	hub.AddDeployment("idle", 0, hubmodel.Dynamic()).Priority = 20
	hub.Run(2 * time.Minute)
	urgent := addUrgent(hub, 1, "east")
	hub.Run(80 * time.Second)
	wantState(t, urgent, "east=1", scheduler.Success)
	hub.AddMember("west", 4)
	hub.Pass()
	wantState(t, web, "east=2 west=2", scheduler.Success)
}

func TestNothingIsPreemptedForRoomThatOnlyLooksTaken(t *testing.T) {
	for name, before := range map[string]int32{"new replicas count twice": 0, "stopped replicas still count": 8} {
		t.Run(name, func(t *testing.T) {
			hub := hubmodel.New()
			hub.Options.MaxMoves, hub.Options.Preempt = 10, true
			hub.AddMember("east", 8).SummaryDelay = 20 * time.Second
			web := hub.AddDeployment("web", before, hubmodel.Dynamic()).Annotate("{}")
			hub.Run(2 * time.Minute)
			web.Scale(4)
			hub.Run(hubmodel.Tick)
			if before == 0 {
				hub.Run(20 * time.Second)
			}
			urgent := addUrgent(hub, 2, "east")
			for range 5 * time.Minute / hubmodel.Tick {
				hub.Run(hubmodel.Tick)
				wantState(t, web, "east=4", scheduler.Success)
			}
			wantState(t, urgent, "east=2", scheduler.Success)
		})
	}
}

func TestNewReplicasThatAreToldToStopStillTakeRoom(t *testing.T) {
	hub := hubmodel.New()
	hub.AddMember("east", 4).SummaryDelay = 25 * time.Second
	web := hub.AddDeployment("web", 4, hubmodel.Dynamic())
	hub.Run(10 * time.Second)
	web.SuspendDispatch(true) // so its pods do not stop
	web.Scale(1)
	api := hub.AddDeployment("api", 3, hubmodel.Dynamic())
	hub.Run(5 * time.Minute)
	wantState(t, api, "", scheduler.Unschedulable)

	web.SuspendDispatch(false)
	hub.Run(time.Minute)
	wantState(t, api, "east=3", scheduler.Success)
}

func TestATakeoverCountsReplicasThatAreHeldBack(t *testing.T) {
	hub, web := newHub("")
	web.SuspendDispatch(true)
	web.Scale(8)
	hub.Run(hubmodel.Tick)
	api := hub.AddDeployment("api", 4, hubmodel.Dynamic().On("east"))
	hub.Run(5 * time.Minute)
	web.DeleteRecord()
	hub.Run(5 * time.Minute)
	web.SuspendDispatch(false)
	hub.Run(2 * time.Minute)
	wantState(t, web, "east=8", scheduler.Success)
	wantState(t, api, "", scheduler.Unschedulable)
}

func TestAFullHubDecidesAgainWhenACapIsLifted(t *testing.T) {
	hub := hubmodel.New()
	east := hub.AddMember("east", 4)
	east.Failing = true
	web := hub.AddDeployment("web", 4, hubmodel.Dynamic().AtMost(1))
	hub.Run(11 * time.Minute)
	wantState(t, web, "east=4", scheduler.Unschedulable)
	east.Failing = false
	hub.Run(time.Minute)
	wantState(t, web, "east=4", scheduler.Success)
}

func TestASurviveThatCanNeverBeMetIsNotAskedAgain(t *testing.T) {
	hub, web := newHub("balanced: {survive: {minAvailable: 1}}")
	wantState(t, web, "east=4", scheduler.Success)
	hub.SetServerDown(true)
	if plan := hub.Pass(); plan.Err != nil {
		t.Fatalf("it asked: %v", plan.Err)
	}
}

func TestATakeoverFindsTheTermThatIsInUse(t *testing.T) {
	hub, _ := newHub("")
	api := hub.AddDeployment("api", 2, hubmodel.Dynamic().Term("east").Term("west"))
	api.PlaceAsOther(map[string]int32{"west": 2}).Status.Term = "term1"
	api.TakeOver()
	hub.Run(2 * time.Minute)
	api.Scale(3)
	hub.Run(2 * time.Minute)
	wantState(t, api, "west=3", scheduler.Success)
}

func TestABindingThatIsScaledJustAfterItGaveWayDoesNotMoveBack(t *testing.T) {
	hub := hubmodel.New()
	hub.Options.MaxMoves = 10
	hub.AddMember("east", 8)
	hub.AddMember("west", 8)
	web := hub.AddDeployment("web", 6, hubmodel.Dynamic()).Annotate("balanced: {maxMoves: 2}")
	hub.Run(2 * time.Minute)
	urgent := addUrgent(hub, 4, "west")
	for web.Lists("west") && hub.Now.Before(hubmodel.Start.Add(time.Hour)) {
		hub.Run(hubmodel.Tick)
	}
	wantState(t, web, "east=6", scheduler.Success)
	urgent.Edit(func(b *scheduler.Binding) { b.Ours = false }) // so the room stays free for a while
	hub.Run(4 * hubmodel.Tick)
	web.Scale(5)
	hub.Run(hubmodel.Tick)
	wantState(t, web, "east=5", scheduler.Success)
}

func TestSurviveIsMetWhenSpreadConstraintsSelectAnotherDomain(t *testing.T) {
	hub := hubmodel.New()
	hub.AddMember("east", 12).SetLabel("region", "us")
	hub.AddMember("west", 8).SetLabel("region", "us")
	hub.AddMember("north", 4).SetLabel("region", "eu")
	web := hub.AddDeployment("web", 1, hubmodel.Dynamic().AtMost(2))
	web.Annotate("{domainLabel: region, balanced: {survive: {minAvailable: 1}}}")
	hub.Run(2 * time.Minute)
	wantState(t, web, "east=1", scheduler.Success)
	hub.AddDeployment("other", 7, hubmodel.Dynamic().On("west"))
	hub.Run(2 * time.Minute)
	wantState(t, web, "east=1 north=1", scheduler.Success)
}
