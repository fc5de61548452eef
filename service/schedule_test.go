package service_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

func TestTheSeedsOfFuzzScheduleAreSolved(t *testing.T) {
	text, err := os.ReadFile("testdata/schedule-seeds.yaml")
	testkit.Must(t, err)
	for document := range yamldoc.Read(text) {
		req := &umpirev1.ScheduleFleetRequest{}
		testkit.Must(t, wire.DecodeJSON(document.JSON, req))
		_, err := service.New().ScheduleFleet(t.Context(), req)
		testkit.Must(t, err)
	}
}

func TestAScheduleWithAnUnknownFieldIsCheckedButNotSolved(t *testing.T) {
	req := &umpirev1.ScheduleFleetRequest{Explain: true}
	for i := range 60 {
		req.Clusters = append(req.Clusters, &umpirev1.FleetCluster{Name: fmt.Sprint("c", i)})
		req.Workloads = append(req.Workloads, &umpirev1.Workload{Name: fmt.Sprint("w", i), Replicas: new(int32(60))})
	}
	var err error
	schedule := func() { _, err = service.New().ScheduleFleet(t.Context(), req) }
	badFields := func() (paths []string) {
		schedule()
		for _, field := range refusal.From(err).Fields {
			paths = append(paths, field.Path.String())
		}
		return paths
	}

	// Allocations show the work that was done, and do not depend on the machine's speed.
	solved := testing.AllocsPerRun(1, schedule)
	testkit.Must(t, err)
	req.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
	refused := testing.AllocsPerRun(1, schedule)
	if refused > solved/2 {
		t.Errorf("the refusal took %v allocations, and the answer %v", refused, solved)
	}

	unknown := badFields()
	req.Workloads[59].Replicas = new(int32(-1))
	req.MaxMoves = new(int32(-2))
	got := badFields()
	if len(unknown) != 1 || !slices.Equal(got, append(unknown, "workloads[59].replicas", "maxMoves")) {
		t.Errorf("it named %q, and with two more bad fields %q", unknown, got)
	}
}
