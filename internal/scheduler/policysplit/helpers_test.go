package policysplit_test

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

const (
	divided = "replicaScheduling: {replicaSchedulingType: Divided}\n"
	dynamic = "replicaScheduling: {replicaSchedulingType: Divided, weightPreference: {dynamicWeight: AvailableReplicas}}\n"
)

// tester is a test, a benchmark or a run of a property.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

// cluster has 100 CPUs, of which some are free. A replica of newItem takes one.
func cluster(name string, free int64, changes ...func(*karmada.Cluster)) *karmada.Cluster {
	c := karmada.NewCluster(name, map[string]string{}, karmada.ClusterSpec{}, karmada.ClusterStatus{})
	c.ServesEveryAPI = true
	c.Allocatable = capacity.Amounts{"cpu": 100_000, "pods": 100_000}
	c.Free = capacity.Amounts{"cpu": 1000 * free, "pods": 100_000}
	for _, change := range changes {
		change(c)
	}
	return c
}

func region(name string) func(*karmada.Cluster) { return func(c *karmada.Cluster) { c.Region = name } }

func zones(names ...string) func(*karmada.Cluster) {
	return func(c *karmada.Cluster) { c.Zones = names }
}

func label(key, value string) func(*karmada.Cluster) {
	return func(c *karmada.Cluster) { c.Labels[key] = value }
}

func cpus(n int64) func(*karmada.Cluster) {
	return func(c *karmada.Cluster) { c.Allocatable["cpu"] = 1000 * n }
}

func notReady(c *karmada.Cluster) {
	c.Taints = []corev1.Taint{{Key: "cluster.karmada.io/not-ready", Effect: corev1.TaintEffectNoSchedule}}
}

func noStatus(c *karmada.Cluster) { c.Allocatable, c.Free, c.ServesEveryAPI = nil, nil, false }

func newScheduler(t tester, clusters []*karmada.Cluster, placement string) *karmada.Scheduler {
	t.Helper()
	var spec karmada.Placement
	err := yaml.UnmarshalStrict([]byte(placement), &spec)
	if err != nil {
		t.Fatalf("%v", err)
	}
	s, err := karmada.NewScheduler(karmada.NewSnapshot(clusters), &spec, nil)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func parse(t tester, text string) *policysplit.Settings {
	t.Helper()
	settings, err := policysplit.Parse(text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return settings
}

// newItem takes current replicas in the form that show writes.
func newItem(name string, s *karmada.Scheduler, settings *policysplit.Settings, total int32, current string,
) *policysplit.Item {
	b := &karmada.Binding{
		UID: name, Replicas: total, Requirements: &karmada.Requirements{Request: capacity.Amounts{"cpu": 1000}},
	}
	for field := range strings.FieldsSeq(current) {
		var target karmada.TargetCluster
		_, _ = fmt.Sscan(strings.Replace(field, "=", " ", 1), &target.Name, &target.Replicas)
		b.Clusters = append(b.Clusters, target)
	}
	return &policysplit.Item{Name: name, Scheduler: s, Binding: b, Settings: settings}
}

// show writes "a=1 b=2".
func show(clusters []karmada.TargetCluster) string {
	parts := make([]string, len(clusters))
	for i, c := range clusters {
		parts[i] = fmt.Sprint(c.Name, "=", c.Replicas)
	}
	return strings.Join(parts, " ")
}

func ask(ctx context.Context, req *umpirev1.ScheduleFleetRequest) (*umpirev1.ScheduleFleetResponse, string, error) {
	reply, err := service.New().ScheduleFleet(ctx, req)
	return reply, "id", err
}

func schedule(t tester, clusters []*karmada.Cluster, options policysplit.Options, items ...*policysplit.Item,
) []policysplit.Answer {
	t.Helper()
	answers, err := policysplit.Schedule(t.Context(), ask, clusters, items, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return answers
}

func messages(list []*umpirev1.Note) string {
	var lines []string
	for _, note := range list {
		lines = append(lines, note.GetCode()+": "+note.GetMessage())
	}
	return strings.Join(lines, "\n")
}
