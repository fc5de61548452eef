package schedule

import (
	"fmt"
	"math"
	"testing"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestQuantities(t *testing.T) {
	for _, c := range []struct {
		capacity, request string
		replicas          int
		want              string // placed, used and free
	}{
		{"gpu: 1", "gpu: 460m", 3, "2 map[gpu:920m] map[gpu:80m]"},
		{"cpu: 0.3", "cpu: 0.1", 4, "3 map[cpu:300m] map[cpu:0]"},
		{"cpu: 1", "cpu: 1n", 7, "7 map[cpu:7n] map[cpu:999999993n]"},
		{"cpu: 2, disk: 1500m", "cpu: 1, gpu: 0", 1, "1 map[cpu:1] map[cpu:1 disk:1500m]"},
		{"memory: 2015201500Mi", "memory: 4000Mi", 3, "3 map[memory:12000Mi] map[memory:2015189500Mi]"},
		{"memory: 64G", "memory: 1G", 3, "3 map[memory:3G] map[memory:61G]"},
		{"memory: 1Gi", "memory: 0.1Gi", 11, "10 map[memory:1Gi] map[memory:0]"},
		{"memory: 1Ei", "memory: 1Ei", 2, "1 map[memory:1Ei] map[memory:0]"},
		{"cpu: 1E", "cpu: 500m", 3, "3 map[cpu:1500m] map[cpu:999999999999999998500m]"},
		// No unit holds both exactly, so the request is rounded up.
		{
			"memory: 1Ei", `memory: "1000000000000000000.5"`, 2,
			"1 map[memory:1000000000000000001] map[memory:152921504606846975]",
		},
		{"pods: 2", "", 3, "2 map[pods:2] map[pods:0]"},
		{"pods: 5", "pods: 2", 3, "2 map[pods:4] map[pods:1]"},
		{"cpu: 9", "pods: 1", 3, "3 map[] map[cpu:9]"},
		{"cpu: 9", "gpu: 1", 3, "0 map[] map[cpu:9]"},
		{"", "memory: 1Ei", math.MaxInt32, "2147483647 map[memory:2475880077417839045191401472] map[]"},
		{"", "memory: 1E", 1000, "1000 map[memory:1e21] map[]"},
	} {
		reply := scheduleText(t, fmt.Sprintf(
			"clusters: [{name: a, capacity: {%s}}], workloads: [{name: w, replicas: %d, request: {%s}}]",
			c.capacity, c.replicas, c.request))
		cluster := reply.GetClusters()[0]
		got := fmt.Sprint(c.replicas-int(reply.GetWorkloads()[0].GetUnplaced()), cluster.GetUsed(), cluster.GetFree())
		if got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestBadQuantities(t *testing.T) {
	values := []*structpb.Value{nil, structpb.NewNullValue(), structpb.NewBoolValue(true)}
	for _, n := range []float64{-0.5, 1e19, 1e300, math.NaN(), math.Inf(1)} {
		values = append(values, structpb.NewNumberValue(n))
	}
	for _, text := range []string{"", "Gi", "null", `"1"`, "1 Gi", "-1n", "1025Pi", "9Ei", "1e99", "1e999999999"} {
		values = append(values, structpb.NewStringValue(text))
	}
	for _, value := range values {
		q, err := newJob(nil).readQuantity(value)
		if err == nil {
			t.Errorf("%v was read as %v", value, q)
		}
	}
}

// Kubernetes' own arithmetic is the reference: at any mix of sizes, what is placed fits and the reply adds up.
func TestNoRoundingOverfillsACluster(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		suffix := rapid.SampledFrom([]string{"n", "u", "m", "", "k", "Mi", "G", "Ti", "P"}).Draw(t, "suffix")
		return fmt.Sprint(rapid.IntRange(0, 999).Draw(t, "whole"), ".", rapid.IntRange(0, 999).Draw(t, "fraction"), suffix)
	})
	rapid.Check(t, func(t *rapid.T) {
		room, each := text.Draw(t, "room"), text.Draw(t, "each")
		total := rapid.Int32Min(0).Draw(t, "total")
		reply, err := Schedule(t.Context(), &umpirev1.ScheduleFleetRequest{
			Clusters: []*umpirev1.FleetCluster{
				{Name: "a", Capacity: map[string]*structpb.Value{"r": structpb.NewStringValue(room)}},
			},
			Workloads: []*umpirev1.Workload{
				{Name: "w", Replicas: &total, Request: map[string]*structpb.Value{"r": structpb.NewStringValue(each)}},
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		taken := resource.MustParse(each)
		taken.Mul(int64(total - reply.GetWorkloads()[0].GetUnplaced()))
		var used resource.Quantity
		if usedText, found := reply.GetClusters()[0].GetUsed()["r"]; found {
			used = resource.MustParse(usedText)
		}
		all := resource.MustParse(reply.GetClusters()[0].GetFree()["r"])
		isOver := all.Sign() < 0
		all.Add(used)
		if isOver || taken.Cmp(used) > 0 || all.Cmp(resource.MustParse(room)) != 0 {
			t.Fatalf("the replicas take %s, and the reply is %v", &taken, reply)
		}
	})
}
