package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/schedule"
	"github.com/umpire/umpire/service/schedule/internal/fleettest"
)

// BenchmarkScheduleFleet measures fleets with 3% to spare, and fleets that ask for 20% more than there is.
func BenchmarkScheduleFleet(b *testing.B) {
	for _, size := range [][2]int{{300, 20}, {500, 200}, {5000, 200}} {
		for _, scale := range []int64{1, 1000} {
			name := fmt.Sprintf("%dx%d/replicas=x%d", size[0], size[1], scale)
			b.Run(name+"/tight", plantedFleet{size[0], size[1], 103, scale}.benchmark)
			b.Run(name+"/overfull", plantedFleet{size[0], size[1], 83, scale}.benchmark)
		}
	}
}

func (p plantedFleet) benchmark(b *testing.B) {
	req := p.build(rand.New(rand.NewPCG(4, 4)))
	b.Run("fresh", func(b *testing.B) { benchmarkFleet(b, req) })
	b.Run("fed-back", func(b *testing.B) {
		first := fleettest.Schedule(b, req)
		benchmarkFleet(b, first.FeedBack(first.Placed))
	})
}

func benchmarkFleet(b *testing.B, req *umpirev1.ScheduleFleetRequest) {
	b.ReportAllocs()
	var reply *umpirev1.ScheduleFleetResponse
	for b.Loop() {
		var err error
		reply, err = schedule.Schedule(b.Context(), req)
		if err != nil {
			b.Fatal(err)
		}
	}
	fleet := fleettest.Read(req)
	var asked, unplaced float64
	for i, worth := range fleet.Worth() {
		asked += worth * float64(req.GetWorkloads()[i].GetReplicas())
		unplaced += worth * float64(reply.GetWorkloads()[i].GetUnplaced())
	}
	b.ReportMetric(100*(1-unplaced/asked), "%placed")
}
