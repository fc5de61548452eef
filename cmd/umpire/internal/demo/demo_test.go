package demo

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

// The test reads the server's current state after each step, as the fleet page does.
func TestEachRegionIsLostAndComesBack(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	history := umpirev1.NewHistoryServiceClient(s.Dial(t))
	f := newFleet()
	defer f.close()
	testkit.Must(t, f.connect(s.GRPCAddr()))

	stepsLost := map[string]int{}
	for f.step < 2*len(regions)*cycleSteps && !t.Failed() {
		step, lost := f.step, f.lostRegion()
		testkit.Must(t, f.advance(t.Context()))
		summary, err := history.SummarizePlacements(t.Context(), &umpirev1.SummarizePlacementsRequest{})
		testkit.Must(t, err)
		if len(summary.GetClusters()) != 6 || len(summary.GetWarnings()) > 0 {
			t.Fatalf("step %d: the summary is %v", step, summary)
		}
		for _, c := range summary.GetClusters() {
			checkCluster(t, step, c, strings.HasPrefix(c.GetName(), lost+"-"))
		}
		if lost != "" {
			stepsLost[lost]++
			checkWaiting(t, f, summary.GetWaiting())
		} else if summary.GetWaitingReplicas() > 0 {
			t.Errorf("step %d: every region is up, but these wait: %v", step, summary.GetWaiting())
		}
	}
	if want := map[string]int{"us": 48, "eu": 48, "ap": 48}; !maps.Equal(stepsLost, want) {
		t.Errorf("the regions were lost for %v steps, want %v", stepsLost, want)
	}
}

func checkCluster(t *testing.T, step int, c *umpirev1.ClusterSummary, isLost bool) {
	t.Helper()
	isDrained := slices.ContainsFunc(c.GetActions(), func(a *umpirev1.CurrentAction) bool { return a.GetName() == drain })
	isEmpty := c.GetSubjects() == 0
	isScheduled := len(c.GetUses()) == 1 && len(c.GetUses()[0].GetUsed()) > 0
	if isDrained != isLost || isEmpty != isLost || isScheduled == isLost {
		t.Errorf("step %d: lost is %t, but the cluster is %v", step, isLost, c)
	}
}

func checkWaiting(t *testing.T, f *fleet, waiting []*umpirev1.WaitingSubject) {
	t.Helper()
	priorities := map[string]int32{}
	for _, w := range f.sharedWorkloads() {
		priorities[w.GetName()] = w.GetPriority()
	}
	var resources []string
	for _, w := range waiting {
		resources = append(resources, w.GetWaitsFor()...)
		if priorities[w.GetWorkload()] > 30 || len(w.GetWaitsFor()) == 0 {
			t.Errorf("step %d: only a low priority may wait, and only for a resource, but got %v", f.step-1, w)
		}
	}
	if !slices.Contains(resources, "cpu") || !slices.Contains(resources, gpu) {
		t.Errorf("step %d: something must wait for CPU and for a GPU, but got %v", f.step-1, waiting)
	}
}

func TestAViewerSeesTheWholeStoryInHalfAMinute(t *testing.T) {
	f := newFleet()
	var seen []string
	for second := range 30 {
		f.step = warmUpSteps + second
		seen = append(seen, f.lostRegion())
	}
	if got := slices.Compact(seen); !slices.Equal(got, []string{"", "eu", ""}) {
		t.Errorf("the lost regions are %q", got)
	}
}
