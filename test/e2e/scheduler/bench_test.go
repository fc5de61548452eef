//go:build e2e && linux

package scheduler_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/testkit"
)

// BenchmarkWaitingBindings measures a scheduler from its start until it has written 5,000 bindings on 200 clusters.
// Half of the 500 policies have the annotation. Run it alone, because no proxy hides what other tests leave behind:
//
//	go test -tags e2e -run '^$' -bench . -benchtime 1x ./test/e2e/scheduler
//
// The CPU time and the memory are those of the scheduler's process. decided-cpu-s is its CPU time at its first write,
// when it has read the hub and decided every binding. passes-s is the wall time of all passes, without their writes.
func BenchmarkWaitingBindings(b *testing.B) {
	const clusters, policies, bindings = 200, 500, 5000
	kubeconfig, err := account.KubeConfig()
	testkit.Must(b, err)
	var cpu time.Duration
	var peak, decided, passes, patches float64
	for b.Loop() {
		b.StopTimer()
		f := newFleet(b, nil)
		for i := range clusters {
			f.addCluster(fmt.Sprint("member", i), 400)
		}
		f.addMany(policies, bindings)
		written := f.watchWrites()
		b.StartTimer()

		p := f.launch(kubeconfig, "--leader-elect=false")
		written.await(p, 1)
		decided += p.metric("process_cpu_seconds_total")
		written.await(p, bindings)

		b.StopTimer()
		peak = max(peak, p.peakMiB())
		passes += p.metric("umpire_scheduler_pass_duration_seconds_sum")
		patches += p.specWrites("ok") + p.metric(`umpire_scheduler_writes_total{part="status",result="ok"}`)
		p.kill()
		cpu += p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
		b.StartTimer()
	}
	b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/op")
	b.ReportMetric(decided/float64(b.N), "decided-cpu-s/op")
	b.ReportMetric(passes/float64(b.N), "passes-s/op")
	b.ReportMetric(patches/float64(b.N), "patches/op")
	b.ReportMetric(peak, "peak-MiB")
}

// addMany makes bindings of 1 to 20 replicas that may go to any of the fleet's clusters.
func (f *fleet) addMany(policies, bindings int) {
	placement := byRoom()
	placement["clusterAffinity"] = fields{"labelSelector": fields{"matchLabels": fields{fleetLabel: f.id}}}
	var writers errgroup.Group
	writers.SetLimit(16)
	for i := range policies {
		w := workload{name: fmt.Sprint("policy", i), placement: placement, split: []string{"", "{}"}[i%2]}
		policy := f.policyFor(w)
		testkit.Must(f, hub.Create(f.Context(), policy))
		for j := i; j < bindings; j += policies {
			w.name, w.replicas = fmt.Sprint("web", j), 1+j%20
			o := f.bindingFor(w, policy)
			writers.Go(func() error { return hub.Create(f.Context(), o) })
		}
	}
	testkit.Must(f, writers.Wait())
}

// progress follows the writes to a fleet's bindings.
type progress struct {
	watcher   watch.Interface
	scheduled map[string]bool
}

func (f *fleet) watchWrites() progress {
	list := &unstructured.UnstructuredList{
		Object: fields{"apiVersion": "work.karmada.io/v1alpha2", "kind": "ResourceBindingList"},
	}
	testkit.Must(f, hub.List(f.Context(), list, client.InNamespace(f.id), client.Limit(1)))
	from := &client.ListOptions{Namespace: f.id, Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}}
	watcher, err := hub.Watch(f.Context(), list, from)
	testkit.Must(f, err)
	f.Cleanup(watcher.Stop)
	return progress{watcher, map[string]bool{}}
}

// await waits until so many bindings are scheduled.
func (w progress) await(p *process, bindings int) {
	for len(w.scheduled) < bindings {
		var event watch.Event
		select {
		case event = <-w.watcher.ResultChan():
		case <-p.exited:
		case <-time.After(5 * time.Minute):
		}
		if event.Type != watch.Modified {
			p.Fatalf("the writes or their watch ended after %d bindings: %v", len(w.scheduled), event)
		}
		v, err := readVersion(event.Object)
		testkit.Must(p, err)
		if v.isObserved() && v.scheduled().Reason == success {
			w.scheduled[v.Name] = true
		}
	}
}

// peakMiB reads /proc, because the peak in a child's resource usage includes that of its parent.
func (p *process) peakMiB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	testkit.Must(p, err)
	kib, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	testkit.Must(p, err)
	return kib / 1024
}
