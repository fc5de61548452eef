package service_test

import (
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/wire"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

func TestWithLimitsKeepsTheOtherDefaults(t *testing.T) {
	want := service.DefaultLimits()
	want.Depth = 7
	if got := service.New(service.WithLimits(service.Limits{Depth: 7})).Limits(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEveryDecisionAppliesTheLimits(t *testing.T) {
	s := service.New(service.WithLimits(service.Limits{NameBytes: 4}))
	for _, kind := range decision.All {
		req := kind.NewRequest()
		if err := wire.DecodeJSON([]byte(`{"subject": "too long"}`), req); err != nil {
			t.Fatal(err)
		}
		_, err := kind.Decide(t.Context(), s, req)
		if err == nil || refusal.From(err).Metadata["limit"] != "max-name-bytes" {
			t.Errorf("%s: got %v; its method must call decide", kind.Name, err)
		}
	}
}

func TestTheCountOfRemedyTests(t *testing.T) {
	// The remedy counts 1, its long action 2 and each match 1. The cluster with a long name counts twice.
	const tests = 5 * 3
	matches := []*umpirev1.ConditionMatch{{ConditionType: "Ready", ConditionStatus: "False"}}
	req := &umpirev1.CalculateRemedyActionsRequest{
		Remedies: []*umpirev1.Remedy{{
			Name: "r", Actions: []string{strings.Repeat("a", 32)},
			DecisionMatches: &umpirev1.DecisionMatches{AnyOf: matches, AllOf: matches},
		}},
		Clusters: []*umpirev1.ClusterState{{Name: "east"}, {Name: strings.Repeat("c", 256)}},
	}
	for _, c := range []struct {
		limit            int
		explain, refused bool
	}{{tests, false, false}, {tests - 1, false, true}, {10 * tests, true, false}, {10*tests - 1, true, true}} {
		req.Explain = c.explain
		s := service.New(service.WithLimits(service.Limits{RemedyTests: c.limit}))
		_, err := s.CalculateRemedyActions(t.Context(), req)
		if refused := err != nil && refusal.From(err).Metadata["limit"] == "max-remedy-tests"; refused != c.refused {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func TestTheLimitOnASchedule(t *testing.T) {
	const request = `{"clusters": [{"name": "a"}, {"name": "b"}, {"name": "c"}],
		"workloads": [{"name": "web", "replicas": 1}, {"name": "db", "replicas": 1}]}`
	req := &umpirev1.ScheduleFleetRequest{}
	if err := wire.DecodeJSON([]byte(request), req); err != nil {
		t.Fatal(err)
	}
	for limit, want := range map[int]bool{6: false, 5: true} {
		_, err := service.New(service.WithLimits(service.Limits{SchedulePairs: limit})).ScheduleFleet(t.Context(), req)
		if refused := err != nil && refusal.From(err).Metadata["limit"] == "max-schedule-pairs"; refused != want {
			t.Errorf("a limit of %d gave %v", limit, err)
		}
	}
}
