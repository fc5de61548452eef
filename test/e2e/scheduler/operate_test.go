//go:build e2e

package scheduler_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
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
	f := parallelFleet(t, counts{"east": 1000, "west": 1000})
	addr := testkit.ReserveAddr(t)
	p := f.start("--server", addr)
	var name string
	// decide places one more workload, and returns the id in its message.
	decide := func() string {
		name = fmt.Sprint("web", len(f.bindings))
		b := f.add(workload{name: name, replicas: 4, placement: evenly("east", "west"), split: "{}"})
		match := decisionID.FindStringSubmatch(b.await(counts{"east": 2, "west": 2}, success).scheduled().Message)
		if match == nil {
			return ""
		}
		return match[1]
	}
	id := decide()
	if id != "" || p.metric("umpire_scheduler_fallbacks_total") == 0 {
		t.Errorf("with no server, want a fallback that is counted and no id, got the id %q", id)
	}

	s := testkit.Start(t, server.Config{GRPCAddr: addr})
	testkit.Eventually(t, "a decision has an id", func() bool {
		id = decide()
		return id != ""
	})
	testkit.Eventually(t, "the server has that decision", func() bool {
		return strings.Contains(testkit.HTTP(t, http.MethodGet, s.URL+"/v1/decisions/"+id, "").Body, f.fullName(name))
	})

	testkit.Must(t, s.Stop())
	id = decide()
	if id != "" {
		t.Errorf("after the server has stopped, got the id %q", id)
	}
}

func TestAServerThatNeverAnswersIsNotWaitedFor(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer silent.Close()
	p := f.start("--server", silent.Addr().String(), "--timeout=500ms")
	b := f.add(workload{name: "web", replicas: 4, placement: evenly("east", "west"), split: "{}"})
	b.await(counts{"east": 2, "west": 2}, success)
	if p.metric("umpire_scheduler_fallbacks_total") == 0 {
		t.Error("the fallback is not counted")
	}
}

func TestWhileAServerDeniesTheCallItsBindingsWait(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	const token = "a-token-for-this-test"
	dir := t.TempDir()
	known, sent := filepath.Join(dir, "known"), filepath.Join(dir, "sent")
	testkit.Must(t, os.WriteFile(known, []byte("scheduler "+token+" decide"), 0o600))
	testkit.Must(t, os.WriteFile(sent, []byte("a-token-that-has-expired"), 0o600))
	s := testkit.Start(t, server.Config{Auth: server.Auth{TokenFile: known}})
	p := f.start("--server", s.GRPCAddr(), "--bearer-token-file", sent)
	b := f.add(workload{name: "web", replicas: 4, placement: evenly("east", "west"), split: "{}"})
	f.add(workload{name: "plain", replicas: 1, placement: byRoom("east")}).await(counts{"east": 1}, success)
	b.await(counts{}, schedulerError)
	testkit.Eventually(t, "the log says why", func() bool { return strings.Contains(p.log(), "token is not valid") })

	testkit.Must(t, os.WriteFile(sent, []byte(token), 0o600))
	v := b.await(counts{"east": 2, "west": 2}, success)
	if !decisionID.MatchString(v.scheduled().Message) {
		t.Errorf("want a decision of the server's, got %v", v)
	}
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
