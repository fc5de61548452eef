package shadow

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

const (
	duplicated = `{}`
	static     = `{"replicaScheduling":{"replicaSchedulingType":"Divided"}}`
	dynamic    = `{"replicaScheduling":{"weightPreference":{"dynamicWeight":"AvailableReplicas"}}}`
)

// hub has one binding, and stands in for those who write it.
type hub struct {
	t        *testing.T
	observer Observer
	now      time.Time
	clusters []*karmada.Cluster
	binding  scheduler.Binding
	askErr   error
}

// newHub has room for 30 replicas on east and 10 on west, and a binding that Karmada has not answered.
func newHub(t *testing.T, placement string, replicas int32) *hub {
	h := &hub{t: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	h.observer.Ask = func(
		ctx context.Context, request *umpirev1.ScheduleFleetRequest,
	) (*umpirev1.ScheduleFleetResponse, string, error) {
		if !request.GetDryRun() {
			t.Error("a server would record what is only an experiment")
		}
		response, err := service.New().ScheduleFleet(ctx, request)
		return response, "", errors.Join(err, h.askErr)
	}
	h.binding = scheduler.Binding{
		Key: "shop/web", UID: "1", Generation: 1, Ours: true, Replicas: replicas, Placement: json.RawMessage(placement),
	}
	h.setRoom(30, 10)
	return h
}

var names = []string{"east", "west", "north"}

func (h *hub) setRoom(pods ...int64) {
	h.clusters = nil
	for i, n := range pods {
		c := &karmada.Cluster{ServesEveryAPI: true, Allocatable: capacity.Amounts{capacity.Pods: 100}}
		c.Name, c.Free = names[i], capacity.Amounts{capacity.Pods: n}
		h.clusters = append(h.clusters, c)
	}
}

func (h *hub) scale(replicas int32) {
	h.binding.Replicas = replicas
	h.binding.Generation++
}

func (h *hub) writeSpec(replicas ...int32) {
	h.binding.Clusters = nil
	for i, n := range replicas {
		if n > 0 {
			h.binding.Clusters = append(h.binding.Clusters, karmada.TargetCluster{Name: names[i], Replicas: n})
		}
	}
	h.binding.Applied = string(h.binding.Placement)
	h.binding.Generation++
}

func (h *hub) writeStatus() {
	h.binding.Status = scheduler.Status{
		Reason: scheduler.Success, ObservedGeneration: h.binding.Generation, ScheduledAt: h.now,
	}
}

func (h *hub) answer(replicas ...int32) {
	h.writeSpec(replicas...)
	h.writeStatus()
}

func (h *hub) observe() ([]Report, map[Verdict]int, error) {
	h.now = h.now.Add(time.Second)
	world := scheduler.World{Now: h.now, Clusters: h.clusters, Bindings: []*scheduler.Binding{new(h.binding)}}
	return h.observer.Observe(h.t.Context(), world)
}

// quiet checks that there is no report, and how the binding is counted.
func (h *hub) quiet(counted Verdict) {
	h.t.Helper()
	reports, verdicts, err := h.observe()
	if err != nil || len(reports) > 0 || verdicts[counted] != 1 {
		h.t.Fatalf("got %+v, %v, %v; want no report, and a count of %s", reports, verdicts, err, counted)
	}
}

// report checks that there is one report.
func (h *hub) report(verdict Verdict, umpire string) Report {
	h.t.Helper()
	reports, verdicts, err := h.observe()
	isCounted := err == nil && len(reports) == 1 && verdicts[verdict] == 1
	if !isCounted || reports[0].Verdict != verdict || reports[0].Umpire != umpire {
		h.t.Fatalf("got %+v, %v, %v; want %s with %q", reports, verdicts, err, verdict, umpire)
	}
	return reports[0]
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}

// running returns a hub on which Karmada was seen to divide 8 replicas by room.
func running(t *testing.T) *hub {
	h := newHub(t, dynamic, 8)
	h.quiet(NotCompared)
	h.answer(6, 2)
	h.report(Agrees, "east=6 and west=2")
	return h
}

func TestAWrongAnswerWithTheRightTotalDiffers(t *testing.T) {
	h := newHub(t, dynamic, 8)
	h.quiet(NotCompared)
	h.answer(4, 4)
	contains(t, h.report(Differs, "east=6 and west=2").Karmada, "east=4 and west=4")
	h.quiet(Differs)
}

func TestItWaitsForKarmadaAndUsesTheRoomOfTheDecision(t *testing.T) {
	h := running(t)
	h.scale(16)
	h.quiet(NotCompared)
	h.writeSpec(12, 4)
	h.quiet(NotCompared)
	h.setRoom(1, 50)
	h.writeStatus()
	h.report(Agrees, "east=12 and west=4")
}

func TestAnEditThatNeedsNoDecisionKeepsTheVerdict(t *testing.T) {
	h := running(t)
	h.setRoom(1, 50)
	h.binding.Generation++
	h.quiet(NotCompared)
	h.binding.Status.ObservedGeneration++
	h.quiet(Agrees)
}

func TestAnEditAndItsAnswerMayArriveTogether(t *testing.T) {
	h := running(t)
	h.scale(4)
	h.answer(3, 1)
	h.report(Agrees, "east=3 and west=1")

	h.binding.UID, h.binding.Generation = "2", 1 // deleted, and created again
	h.answer(1, 3)
	h.report(Differs, "east=3 and west=1")
}

func TestAMissedStateIsNotCompared(t *testing.T) {
	for name, writes := range map[string]func(*hub){
		"two decisions":   func(h *hub) { h.scale(1); h.answer(1); h.scale(4); h.answer(3, 1) },
		"the descheduler": func(h *hub) { h.writeSpec(6); h.answer(7, 1) },
		"an edit of a waiting binding": func(h *hub) {
			h.scale(16)
			h.quiet(NotCompared)
			h.writeSpec(12, 4)
			h.binding.Requirements = &karmada.Requirements{}
			h.scale(16)
			h.writeStatus()
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := running(t)
			writes(h)
			contains(t, h.report(NotCompared, "").Note, "was not seen")
		})
	}
}

func TestRoomThatChangesDuringADecisionIsNotCompared(t *testing.T) {
	for _, seenFirst := range []bool{false, true} {
		h := newHub(t, dynamic, 8)
		h.quiet(NotCompared)
		h.setRoom(10, 30)
		if seenFirst {
			h.quiet(NotCompared)
		}
		h.answer(6, 2)
		contains(t, h.report(NotCompared, "east=2 and west=6").Note, "clusters changed")
	}
}

func TestRoomThatChangedLongAgoIsNoExcuse(t *testing.T) {
	h := newHub(t, dynamic, 8)
	h.quiet(NotCompared)
	h.setRoom(10, 30)
	h.quiet(NotCompared)
	h.now = h.now.Add(cacheLag)
	h.answer(6, 2)
	h.report(Differs, "east=2 and west=6")
}

func TestARebalanceThatChangesNothingIsCompared(t *testing.T) {
	h := running(t)
	h.setRoom(4, 28)
	h.quiet(Agrees)
	h.now = h.now.Add(cacheLag)
	h.binding.TriggeredAt = h.now
	h.binding.Generation++
	h.writeStatus()
	h.report(Differs, "east=2 and west=6")
}

func TestAnEviction(t *testing.T) {
	for _, seenFirst := range []bool{false, true} {
		h := running(t)
		h.binding.EvictedFrom = []string{"east"}
		h.writeSpec(0, 2)
		if seenFirst {
			h.quiet(NotCompared)
		}
		h.answer(0, 8)
		h.report(Agrees, "west=8")
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		replicas int32
		reason   scheduler.Reason
		verdict  Verdict
		umpire   string
	}{
		{100, scheduler.Unschedulable, Agrees, "Unschedulable"},
		{100, scheduler.NoClusterFit, Differs, "Unschedulable"},
		{16, scheduler.Unschedulable, Differs, "east=12 and west=4"},
		{16, scheduler.QuotaExceeded, NotCompared, "east=12 and west=4"},
	} {
		h := running(t)
		h.scale(c.replicas)
		h.binding.Status.Reason = c.reason
		h.report(c.verdict, c.umpire)
		h.quiet(c.verdict)
		h.scale(9) // the old failure is no answer to this
		h.quiet(NotCompared)
	}
}

func TestFirstSeenAlreadyScheduled(t *testing.T) {
	for name, c := range map[string]struct {
		placement string
		karmada   []int32
		verdict   Verdict
		umpire    string
	}{
		"static":                  {static, []int32{4, 4}, Agrees, "east=4 and west=4"},
		"static, wrong":           {static, []int32{7, 1}, Differs, "east=4 and west=4"},
		"static, west joined":     {static, []int32{8}, NotCompared, "east=4 and west=4"},
		"static, north left":      {static, []int32{3, 3, 2}, NotCompared, "east=4 and west=4"},
		"duplicated":              {duplicated, []int32{8, 8}, Agrees, "east=8 and west=8"},
		"duplicated, wrong":       {duplicated, []int32{8, 7}, Differs, "east=8 and west=8"},
		"duplicated, with spread": {`{"spreadConstraints":[{"maxGroups":1}]}`, []int32{0, 8}, NotCompared, ""},
		"dynamic":                 {dynamic, []int32{6, 2}, NotCompared, ""},
		"not modelled":            {`{"workloadAffinity":{}}`, []int32{8, 8}, NotCompared, ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, c.placement, 8)
			h.answer(c.karmada...)
			if h.report(c.verdict, c.umpire).Note == "" {
				t.Error("no note says what was compared")
			}
			h.quiet(c.verdict)
		})
	}
}

func TestFirstSeenBetweenTheTwoWritesIsNotComparedWithItself(t *testing.T) {
	h := newHub(t, dynamic, 8)
	h.writeSpec(1, 7)
	h.quiet(NotCompared)
	h.writeStatus()
	h.report(NotCompared, "")
}

func TestBalanced(t *testing.T) {
	for name, c := range map[string]struct {
		placement      string
		split          *string
		balanced, note string
		moves          int64
	}{
		"no annotation":    {placement: dynamic, balanced: "east=4 and west=4", moves: 2},
		"an annotation":    {dynamic, new("targets: [{clusterNames: [west], min: 7}]"), "east=1 and west=7", "", 5},
		"a bad annotation": {placement: dynamic, split: new("targts: []"), note: "targts"},
		"duplicated":       {placement: duplicated},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, c.placement, 8)
			h.binding.Policy.Split = c.split
			h.answer(6, 2)
			reports, _, err := h.observe()
			if err != nil || reports[0].Balanced != c.balanced || reports[0].Moves != c.moves {
				t.Fatalf("got %+v, %v; want %q with %d moves", reports, err, c.balanced, c.moves)
			}
			contains(t, reports[0].Note, c.note)
		})
	}
}

func TestAReportOutlivesAnError(t *testing.T) {
	h := newHub(t, dynamic, 8)
	h.quiet(NotCompared)
	h.answer(4, 4)
	h.askErr = errors.New("down")
	_, _, err := h.observe()
	if !errors.Is(err, h.askErr) {
		t.Fatalf("got the error %v", err)
	}
	h.askErr = nil
	h.report(Differs, "east=6 and west=2")
}

func TestItForgetsWhatItNoLongerFollows(t *testing.T) {
	h := running(t)
	h.binding.Ours = false
	_, verdicts, err := h.observe()
	none := map[Verdict]int{Agrees: 0, Differs: 0, NotCompared: 0}
	if err != nil || !maps.Equal(verdicts, none) || len(h.observer.bindings) > 0 {
		t.Fatalf("got %v, %v, and it remembers %d bindings", verdicts, err, len(h.observer.bindings))
	}
}
