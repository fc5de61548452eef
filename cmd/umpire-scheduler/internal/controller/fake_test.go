package controller

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/umpire/umpire/cmd/umpire-scheduler/internal/hub"
	"github.com/umpire/umpire/internal/scheduler"
)

// fakeHub is an API server with one cluster and one policy, and a cache that follows it only when told to.
type fakeHub struct {
	client.Client
	t    *testing.T
	loop *loop
	now  time.Time
	logs *observer.ObservedLogs
	// rechecked is World.Recheck of the last pass, and maxMoves is its budget.
	rechecked bool
	maxMoves  int32
	events    *record.FakeRecorder

	mu             sync.Mutex
	cluster        []byte
	stored, cached map[string][]byte
	version        int
	patches        int
	// fail returns the error of a patch, or nil, and whether the patch is stored in spite of it.
	fail func(name string, p part) (isStored bool, err error)
}

func newFakeHub(t *testing.T, pods int) *fakeHub {
	core, logs := observer.New(zap.InfoLevel)
	f := &fakeHub{
		t: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), logs: logs, events: record.NewFakeRecorder(1000),
		stored: map[string][]byte{}, cached: map[string][]byte{},
		cluster: fmt.Appendf(nil, `{"metadata":{"name":"east"},"status":{"resourceSummary":{"allocatable":{"pods":%d}},
			"apiEnablements":[{"groupVersion":"apps/v1","resources":[{"kind":"Deployment"}]}]}}`, pods),
	}
	f.loop = newLoop(Config{
		Name: "umpire", MayWrite: func() bool { return true }, Log: zap.New(core),
		Metrics: NewMetrics(prometheus.NewRegistry()),
	}, f, f.events)
	f.loop.now = func() time.Time {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.now
	}
	f.loop.decide = func(ctx context.Context, world scheduler.World, options scheduler.Options) scheduler.Plan {
		f.rechecked, f.maxMoves = world.Recheck, options.MaxMoves
		return scheduler.Decide(ctx, world, options)
	}
	return f
}

// add creates a binding, and shows the cache only that change. A later one has a higher priority.
func (f *fakeHub) add(name string, replicas int) {
	f.version++
	text := fmt.Appendf(nil, `{"metadata":{"namespace":"shop","name":%q,"uid":"%[2]d","resourceVersion":"%[2]d",
		"generation":1,"labels":{"clusterpropagationpolicy.karmada.io/permanent-id":"id"},
		"annotations":{"clusterpropagationpolicy.karmada.io/name":"p"}},
		"spec":{"schedulerName":"umpire","replicas":%[3]d,"resource":{"apiVersion":"apps/v1","kind":"Deployment"},
		"schedulePriority":{"priority":%[2]d},"placement":{"replicaScheduling":
		{"replicaSchedulingType":"Divided","replicaDivisionPreference":"Aggregated"}}}}`, name, f.version, replicas)
	f.stored[name] = f.merge(text, `{}`) // an API server sends no white space
	f.cached[name] = f.stored[name]
}

func (f *fakeHub) sync() { f.cached = maps.Clone(f.stored) }

func (f *fakeHub) merge(text []byte, patch string) []byte {
	merged, err := jsonpatch.MergePatch(text, []byte(patch))
	if err != nil {
		f.t.Error(err)
	}
	return merged
}

// edit stores a merge patch. As on an API server, one that changes nothing makes no new version.
func (f *fakeHub) edit(name, patch string) {
	merged := f.merge(f.stored[name], patch)
	if jsonpatch.Equal(merged, f.stored[name]) {
		return
	}
	generation := f.get(name).Generation
	if strings.Contains(patch, `"spec":`) {
		generation++
	}
	f.version++
	f.stored[name] = f.merge(merged,
		fmt.Sprintf(`{"metadata":{"resourceVersion":%q,"generation":%d}}`, strconv.Itoa(f.version), generation))
}

func (f *fakeHub) get(name string) *hub.Binding {
	b := &hub.Binding{}
	if err := json.Unmarshal(f.stored[name], b); err != nil {
		f.t.Error(err)
	}
	return b
}

// pass lets time go by, makes a pass, and returns how long the loop would wait for the next.
func (f *fakeHub) pass(after time.Duration) time.Duration {
	f.now = f.now.Add(after)
	result, err := f.loop.Reconcile(f.t.Context(), reconcile.Request{})
	if err != nil {
		f.t.Fatal(err)
	}
	return result.RequeueAfter
}

func (f *fakeHub) want(name string, replicas int32, reason scheduler.Reason) {
	f.t.Helper()
	b := f.get(name).Value("umpire")
	var got int32
	for _, target := range b.Clusters {
		got += target.Replicas
	}
	if got != replicas || b.Status.Reason != reason {
		f.t.Errorf("%s has %d replicas and %+v; want %d and %q", name, got, b.Status, replicas, reason)
	}
}

func (f *fakeHub) wantCounted(reason scheduler.Reason, n float64) {
	f.t.Helper()
	registry := prometheus.NewRegistry()
	registry.MustRegister(f.loop.Metrics.bindings.WithLabelValues(string(reason)))
	families, err := registry.Gather()
	if err != nil {
		f.t.Fatal(err)
	}
	if got := families[0].GetMetric()[0].GetGauge().GetValue(); got != n {
		f.t.Errorf("the metric has %v bindings with %s, want %v", got, reason, n)
	}
}

func (f *fakeHub) wantPatches(n int) {
	f.t.Helper()
	if f.patches != n {
		f.t.Errorf("got %d patches, want %d", f.patches, n)
	}
}

func (f *fakeHub) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	var items []string
	switch list.(type) {
	case *hub.List[hub.ResourceBinding]:
		for _, text := range f.cached {
			items = append(items, string(text))
		}
	case *hub.List[hub.Cluster]:
		items = []string{string(f.cluster)}
	case *hub.List[hub.ClusterPropagationPolicy]:
		items = []string{`{"metadata":{"name":"p","labels":{"clusterpropagationpolicy.karmada.io/permanent-id":"id"}}}`}
	}
	return json.Unmarshal([]byte(`{"items":[`+strings.Join(items, ",")+`]}`), list)
}

func (f *fakeHub) Patch(_ context.Context, o client.Object, patch client.Patch, _ ...client.PatchOption) error {
	return f.patch(o, specPart, patch)
}

type fakeStatus struct {
	client.SubResourceWriter
	hub *fakeHub
}

func (f *fakeHub) Status() client.SubResourceWriter { return fakeStatus{hub: f} }

func (s fakeStatus) Patch(
	_ context.Context, o client.Object, p client.Patch, _ ...client.SubResourcePatchOption,
) error {
	return s.hub.patch(o, statusPart, p)
}

func (f *fakeHub) patch(o client.Object, p part, patch client.Patch) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.patches++
	name := o.GetName()
	var failure error
	if f.fail != nil {
		var isStored bool
		isStored, failure = f.fail(name, p)
		if failure != nil && !isStored {
			return failure
		}
	}
	if f.stored[name] == nil {
		return answer(404, metav1.StatusReasonNotFound)
	}
	text, _ := patch.Data(o) // a raw patch has no error
	var sent hub.Header
	if json.Unmarshal(text, &sent) != nil || sent.ResourceVersion != f.get(name).ResourceVersion {
		return answer(409, metav1.StatusReasonConflict)
	}
	f.edit(name, string(text))
	if failure != nil {
		return failure
	}
	return json.Unmarshal(f.stored[name], o)
}

func answer(code int32, reason metav1.StatusReason) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Reason: reason, Message: "no\x1b[2J"}}
}
