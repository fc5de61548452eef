//go:build unix

package bench_test

import (
	"cmp"
	"container/heap"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/replicas"
)

type weightedTarget struct {
	*umpirev1.Assignment
	weight int64
}

// targetHeap is a heap. Its top is the target with the largest Webster quotient for its next replica.
type targetHeap []weightedTarget

func (h targetHeap) Len() int      { return len(h) }
func (h targetHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (targetHeap) Push(any)        { panic("the heap keeps its size") }
func (targetHeap) Pop() any        { panic("the heap keeps its size") }

func (h targetHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	if x, y := a.weight*int64(2*b.Replicas+1), b.weight*int64(2*a.Replicas+1); x != y {
		return x > y
	}
	return cmp.Or(cmp.Compare(a.Replicas, b.Replicas), strings.Compare(a.Name, b.Name)) < 0
}

// splitByHeap assigns one replica at a time. Unlike umpire, it does not validate the request.
func splitByHeap(req *umpirev1.SplitReplicasRequest) *umpirev1.SplitReplicasResponse {
	n := len(req.GetTargets())
	reply := &umpirev1.SplitReplicasResponse{Strategy: "staticWeight", Targets: make([]*umpirev1.Assignment, n)}
	h := make(targetHeap, n)
	for i, t := range req.GetTargets() {
		reply.Targets[i] = &umpirev1.Assignment{Name: t.GetName()}
		h[i] = weightedTarget{reply.Targets[i], t.GetWeight()}
	}
	heap.Init(&h)
	for range req.GetReplicas() {
		h[0].Replicas++
		heap.Fix(&h, 0)
	}
	var gains, losses int32
	for i, a := range reply.GetTargets() {
		a.Delta = a.GetReplicas() - req.GetTargets()[i].GetCurrent()
		gains += max(0, a.GetDelta())
		losses += max(0, -a.GetDelta())
	}
	reply.Moves = min(gains, losses)
	return reply
}

func BenchmarkStaticWeight(b *testing.B) {
	req := &umpirev1.SplitReplicasRequest{
		Replicas: proto.Int32(1000),
		Strategy: &umpirev1.SplitReplicasRequest_StaticWeight{StaticWeight: &umpirev1.StaticWeight{}},
	}
	for i := range 100 {
		req.Targets = append(req.Targets, &umpirev1.Target{
			Name: fmt.Sprint("cluster-", i), Weight: proto.Int64(int64(1 + i*7%10)),
		})
	}
	got, err := replicas.Split(req)
	testkit.Must(b, err)
	if want := splitByHeap(req); !proto.Equal(got, want) {
		b.Fatalf("umpire gives %v\nthe heap gives %v", got, want)
	}
	b.Run("umpire", func(b *testing.B) {
		measure(b, func() (proto.Message, error) { return replicas.Split(req) })
	})
	b.Run("heap", func(b *testing.B) {
		measure(b, func() (proto.Message, error) { return splitByHeap(req), nil })
	})
}

// BenchmarkPreference gives two strategies the same 100 targets. With only weights, both read every field.
// The other fleet has running replicas, and capacities that are often reached. There staticWeight warns of two ignored
// fields, and preference warns of each target that it fills above its capacity.
func BenchmarkPreference(b *testing.B) {
	for _, fleet := range []string{"weights", "capacities"} {
		random := rand.New(rand.NewPCG(1, 2))
		req := &umpirev1.SplitReplicasRequest{Replicas: proto.Int32(1000), Key: "shop/web"}
		for i := range 100 {
			t := &umpirev1.Target{Name: fmt.Sprint("cluster-", i), Weight: proto.Int64(1 + random.Int64N(100))}
			if fleet == "capacities" {
				t.Current = random.Int32N(11)
				t.Capacity = proto.Int32(10 + random.Int32N(11))
			}
			req.Targets = append(req.Targets, t)
		}
		for _, strategy := range []string{"preference", "staticWeight"} {
			req := decision.WithStrategy(req, strategy)
			b.Run(fleet+"/"+strategy, func(b *testing.B) {
				measure(b, func() (proto.Message, error) { return replicas.Split(req) })
			})
		}
	}
}
