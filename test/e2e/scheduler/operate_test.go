//go:build e2e

package scheduler_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server"
)

func TestAnIdleSchedulerWritesNothingAndARestartMovesNothing(t *testing.T) {
	f := parallelFleet(t, counts{"east": 50, "west": 50, "full": 0})
	moving, p := f.takeOver(web(counts{"east": 4}, byRoom("east"), "{}"))
	moving.patchSpec(fields{"placement": byRoom("west")})
	moving.holds(counts{"east": 4, "west": 4})
	for _, w := range []workload{
		{name: "plain", replicas: 5, placement: byRoom("east", "west")},
		{name: "copies", replicas: 2, placement: duplicated("east", "west"), clusterWide: true},
		{name: "knob", placement: duplicated("east", "west")},
		{
			name: "surplus", replicas: 4, placement: byRoom("east", "west"),
			split: "{domainLabel: region, balanced: {survive: {minAvailable: 3}}}",
		},
		{name: "no-room", replicas: 1, placement: byRoom("full")},
		{name: "no-room-annotated", replicas: 1, placement: byRoom("full"), split: "{}"},
		{name: "no-cluster", replicas: 1, placement: byRoom("north")},
		{name: "bad", replicas: 1, placement: byRoom("east"), split: "{"},
	} {
		f.add(w).awaitLatest("is decided", func(v version) bool { return v.scheduled().Reason != "" })
	}
	f.sync()
	before := len(p.bindingWrites())
	if before == 0 {
		t.Fatal("no write was ever counted")
	}

	f.resize("west", 500) // a new decision would differ now
	f.sync()
	idle := p.bindingWrites()[before:]
	if len(idle) > 0 {
		t.Errorf("while idle it sent %v", idle)
	}
	p.stop()
	p = f.start()
	f.sync()
	if len(p.bindingWrites()) > 0 {
		t.Errorf("after a restart it sent %v", p.bindingWrites())
	}
}

var decisionID = regexp.MustCompile(`Decision (\S+)\.`)

func TestAServerRecordsTheDecisionAndIsNotNeeded(t *testing.T) {
	f := parallelFleet(t, counts{"east": 100, "west": 100})
	addr := testkit.ReserveAddr(t)
	decide := func(name string) (message string) {
		t.Helper()
		b := f.add(workload{name: name, replicas: 4, placement: evenly("east", "west"), split: "{}"})
		return b.await(counts{"east": 2, "west": 2}, success).scheduled().Message
	}
	requireNoID := func(message string) {
		t.Helper()
		if decisionID.MatchString(message) {
			t.Errorf("no server recorded this decision: %s", message)
		}
	}
	p := f.start("--server", addr)
	requireNoID(decide("early"))
	if p.metric("umpire_scheduler_fallbacks_total") == 0 {
		t.Error("the fallback is not counted")
	}
	p.stop()

	s := testkit.Start(t, server.Config{GRPCAddr: addr})
	f.start("--server", addr)
	message := decide("recorded")
	id := decisionID.FindStringSubmatch(message)
	if id == nil {
		t.Fatalf("want a decision's id in %q", message)
	}
	testkit.Eventually(t, "the server has the decision", func() bool {
		return strings.Contains(testkit.HTTP(t, http.MethodGet, s.URL+"/v1/decisions/"+id[1], "").Body, f.fullName("recorded"))
	})
	testkit.Must(t, s.Stop())
	requireNoID(decide("late"))
}

func TestShadowWritesNothing(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	f.schedulerName = "default-scheduler"
	f.add(web(counts{"east": 2, "west": 2}, evenly("east", "west"), ""))
	f.add(workload{name: "waiting", replicas: 1, placement: byRoom("east")})
	f.add(workload{name: "named", replicas: 1, placement: byRoom("east"), schedulerName: "umpire"})

	proxy := newProxy(f, shadowAccount)
	p := f.launch(proxy.kubeconfig, "--shadow")
	testkit.Eventually(t, "the scheduler is ready", p.isReady)
	p.awaitMetric(`umpire_scheduler_shadow_bindings{verdict="agrees"}`, 1)
	p.stop()
	testkit.Contains(t, p.log(), f.fullName("web"))
	if len(proxy.allWrites()) > 0 {
		t.Errorf("it sent %v", proxy.allWrites())
	}
}

func TestHealthMetricsAndEventsSayWhatItDoes(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10, "full": 0})
	moving, p := f.takeOver(web(counts{"east": 4}, byRoom("east"), ""))
	status := testkit.HTTP(t, http.MethodGet, p.healthURL+"/healthz", "").Status
	if status != http.StatusOK {
		t.Error("/healthz gives", status)
	}
	waiting := f.add(workload{name: "waiting", replicas: 1, placement: byRoom("full")})
	message := waiting.await(counts{}, unschedulable).scheduled().Message
	event := waiting.awaitEvent("ScheduleBindingFailed")
	if event.Type != corev1.EventTypeWarning || event.Message != message {
		t.Errorf("want a warning that says %q, got %v", message, event)
	}
	misspelt := f.add(workload{
		name: "misspelt", replicas: 1, placement: byRoom("west"),
		split: fmt.Sprintf("targets: [{clusterNames: [%s], min: 1}]", f.fullName("wset")),
	})
	testkit.Contains(t, misspelt.awaitEvent("ScheduleBindingWarning").Message, "wset")

	p.awaitMetric(`umpire_scheduler_bindings{reason="Unschedulable"}`, 1)
	moving.patchSpec(fields{"placement": byRoom("west")})
	p.awaitMetric("umpire_scheduler_moving_bindings", 1)
	moving.report(moving.holds(counts{"east": 4, "west": 4}).clusters())
	p.awaitMetric("umpire_scheduler_moving_bindings", 0)
	testkit.Eventually(t, "the metric counts each patch that the proxy saw", func() bool {
		patches := slices.DeleteFunc(p.allWrites(), func(w write) bool { return !w.isSpec() })
		return p.specWrites("ok")+p.specWrites("conflict") == float64(len(patches))
	})
}

func (p *process) specWrites(result string) float64 {
	return p.metric(fmt.Sprintf(`umpire_scheduler_writes_total{part="spec",result=%q}`, result))
}
