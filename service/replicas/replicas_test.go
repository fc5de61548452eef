package replicas_test

import (
	"slices"
	"testing"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
	"github.com/umpire/umpire/service/replicas"
)

type request = umpirev1.SplitReplicasRequest

func parse(t *testing.T, fields string) *request {
	t.Helper()
	return servicetest.Parse(t, &request{}, fields)
}

func mustSplit(t *testing.T, req *request) *umpirev1.SplitReplicasResponse {
	t.Helper()
	reply, err := replicas.Split(req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func counts(reply *umpirev1.SplitReplicasResponse) []int32 {
	var all []int32
	for _, a := range reply.GetTargets() {
		all = append(all, a.GetReplicas())
	}
	return all
}

func TestEveryStrategyOfTheAPIIsInTheTable(t *testing.T) {
	req := parse(t, "replicas: 1, targets: [{name: a, capacity: 1}]")
	if got := mustSplit(t, req).GetStrategy(); got != "balanced" {
		t.Errorf("with no strategy, %s answered", got)
	}
	for _, name := range decision.Strategies() {
		if got := mustSplit(t, decision.WithStrategy(req, name)).GetStrategy(); got != name {
			t.Errorf("%s answered for %s", got, name)
		}
	}
}

// A Go caller can choose a strategy and leave its options nil, which the network cannot.
func TestAStrategyNeedsNoOptions(t *testing.T) {
	req := parse(t, "replicas: 4, targets: [{name: a, capacity: 9}, {name: b, capacity: 8}]")
	req.Strategy = &umpirev1.SplitReplicasRequest_Aggregated{}
	if got := counts(mustSplit(t, req)); !slices.Equal(got, []int32{4, 0}) {
		t.Errorf("aggregated gave %v", got)
	}
	req.Strategy = &umpirev1.SplitReplicasRequest_Duplicate{}
	if got := mustSplit(t, req).GetSurplus(); got != 0 {
		t.Errorf("duplicate has a surplus of %d", got)
	}
}

func TestPercentagesRoundHalfUp(t *testing.T) {
	reply := mustSplit(t, parse(t, "explain: true, replicas: 5, targets: [{name: a, min: 10%, max: 49%}, {name: b}]"))
	if a := reply.GetTargets()[0]; a.GetFloor() != 1 || a.GetCeiling() != 2 {
		t.Errorf("got %v", a)
	}
	if b := reply.GetTargets()[1]; b.Floor != nil || b.Ceiling != nil {
		t.Errorf("a target with no bounds has %v", b)
	}
}

func TestWarnings(t *testing.T) {
	// Each warning is its code, followed by its target, field and suggestion if it has them.
	for _, c := range []struct{ request, want string }{
		{"replicas: 3, targets: [{name: a, min: 3, capacity: 2}]", "FLOOR_LOWERED a; UNPLACED"},
		{"replicas: 3, fill: {}, targets: [{name: a, max: 2}]", "UNPLACED balanced"},
		{"replicas: 3, duplicate: {}, targets: [{name: a}, {name: b, min: null}]", ""},
		{"even: {}, targets: [{name: a, replicas: 3}]", ""},
		{
			"replicas: 2, fill: {}, targets: [{name: a}, {name: b, weight: 1, tier: 1}, {name: c, weight: 2}]",
			"FIELD_IGNORED weight targets[1].weight; FIELD_IGNORED tier targets[1].tier",
		},
		{
			"replicas: 2, staticWeight: {}, targets: [{name: a, max: 0, unschedulable: true}]",
			"FIELD_IGNORED max targets[0].max; FIELD_IGNORED unschedulable targets[0].unschedulable",
		},
		{
			"replicas: 6, preference: {}, targets: [{name: a, capacity: 1}, {name: b}]",
			"SURPLUS balanced; CAPACITY_EXCEEDED a balanced",
		},
		{
			"replicas: 6, preference: {avoidDisruption: true}, targets: [{name: a, current: 6, max: 2}, {name: b}]",
			"MAX_EXCEEDED a balanced",
		},
		// balanced refuses these mins, so it is not suggested.
		{"replicas: 3, fill: {}, targets: [{name: a, min: 2}, {name: b, min: 2}]", "MIN_NOT_MET b"},
		{"replicas: 4, preference: {}, targets: [{name: a}, {name: b}, {name: c}]", "UNEVEN balanced"},
		{"replicas: 4, preference: {avoidDisruption: true}, targets: [{name: a}, {name: b}, {name: c}]", ""},
		{"replicas: 2, adaptive: {}, targets: [{name: a}, {name: b, current: 2}]", "NEEDLESS_MOVES balanced"},
		{"replicas: 2, adaptive: {}, targets: [{name: a}, {name: b, current: 2, unschedulable: true}]", ""},
		{"replicas: 2, even: {}, targets: [{name: a}, {name: b, current: 2}]", ""},
		{
			"replicas: 2, aggregated: {fresh: true}, targets: [{name: a, capacity: 9}, {name: b, current: 2, capacity: 2}]",
			"",
		},
		{
			"replicas: 2000000000, adaptive: {reserve: true}, targets: " +
				"[{name: a, recovering: true}, {name: b, recovering: true}, {name: c}]",
			"SURPLUS balanced; COUNT_CAPPED surplus",
		},
	} {
		if got := servicetest.Notes(mustSplit(t, parse(t, c.request)).GetWarnings()...); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.request, got, c.want)
		}
	}
}

func TestBadFields(t *testing.T) {
	for _, c := range []struct{ request, want string }{
		{"", "MISSING_FIELD replicas; MISSING_FIELD targets"},
		{"replicas: -1, targets: [{name: a, min: 50%}]", "INVALID_FIELD replicas"},
		{
			"replicas: 1, targets: [{name: a}, {name: a}, {}]",
			"DUPLICATE_VALUE targets[1].name; MISSING_FIELD targets[2].name",
		},
		{
			"replicas: 1, duplicate: {}, targets: [{name: a, current: -1, weight: -1, min: 2, max: 1}]",
			"INVALID_FIELD targets[0].current; INVALID_FIELD targets[0].weight; INVALID_FIELD targets[0].min",
		},
		{
			"replicas: 1, targets: [{name: a, replicas: 0.5, min: 101%, max: true}]",
			"INVALID_FIELD targets[0].replicas; INVALID_FIELD targets[0].min; INVALID_FIELD targets[0].max",
		},
		{
			"replicas: 1, balanced: {maxMoves: -1}, targets: [{name: a, replicas: 2, min: 3}]",
			"INVALID_FIELD targets[0].replicas; INVALID_FIELD replicas; INVALID_FIELD balanced.maxMoves",
		},
		{"even: {}, targets: [{name: a, replicas: 50%}]", "INVALID_FIELD targets[0].replicas; MISSING_FIELD replicas"},
		{"replicas: 3, even: {}, targets: [{name: a, replicas: 2}]", "INVALID_FIELD replicas"},
		{"replicas: 1, even: {}, targets: [{name: a, replicas: 2}, {name: b}]", "INVALID_FIELD replicas"},
		{"replicas: 1, aggregated: {}, targets: [{name: a, capacity: 0}, {name: b}]", "MISSING_FIELD targets[1].capacity"},
	} {
		_, err := replicas.Split(parse(t, c.request))
		if got := servicetest.BadFields(err); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.request, got, c.want)
		}
	}
}

func TestTooLittleRoomIsARefusalWithTheShortfall(t *testing.T) {
	_, err := replicas.Split(parse(t, "replicas: 9, dynamicWeight: {}, targets: [{name: a, capacity: 5}]"))
	if got := refusal.From(err); got.Reason != refusal.ReasonInsufficient || got.Metadata["missing"] != "4" {
		t.Errorf("got %+v", got)
	}
}
