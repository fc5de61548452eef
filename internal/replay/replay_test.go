package replay_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

// record reads the fields of a Decision from YAML.
func record(t *testing.T, fields string) *umpirev1.Decision {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte("{" + fields + "}"))
	testkit.Must(t, err)
	d := &umpirev1.Decision{}
	testkit.Must(t, protojson.Unmarshal(text, d))
	return d
}

func splitRequest(fields string) string {
	return `kind: split, request: {"@type": /umpire.v1.SplitReplicasRequest, ` + fields + `}, `
}

func splitReply(fields string) string {
	return `reply: {"@type": /umpire.v1.SplitReplicasResponse, strategy: balanced, ` + fields + `}, `
}

func run(t *testing.T, d *umpirev1.Decision) *replay.Result {
	t.Helper()
	result, err := replay.Run(t.Context(), d, replay.Decisions(service.New()))
	testkit.Must(t, err)
	return result
}

func TestOnlyTheAnswerCountsAsADifference(t *testing.T) {
	valid := splitRequest(`replicas: 2, targets: [{name: a}]`)
	invalid := splitRequest(`replicas: -1, targets: [{name: a}]`)
	for fields, want := range map[string]bool{
		valid + splitReply(`targets: [{name: a, replicas: 2, delta: 2}]`):                          false,
		valid + splitReply(`targets: [{name: a, replicas: 2, delta: 2, floor: 1}]`):                false,
		valid + splitReply(`targets: [{name: a, replicas: 2, delta: 2}], warnings: [{code: OLD}]`): false,
		valid + splitReply(`targets: [{name: a, replicas: 3, delta: 3}]`):                          true,
		valid + `error: {code: 3}`:                   true,
		invalid + `error: {code: 3, message: old}`:   false,
		invalid + `error: {code: 9}`:                 true,
		invalid + splitReply(`targets: [{name: a}]`): true,
	} {
		if got := run(t, record(t, fields)); got.Differs != want {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
}

func TestARecordThatCannotBeDecidedIsAnError(t *testing.T) {
	request := splitRequest(`replicas: 2`)
	for _, fields := range []string{
		`kind: newer, error: {code: 3}`,
		`kind: split, error: {code: 3}`,
		`kind: plan, request: {"@type": /umpire.v1.PlanRequest}, error: {code: 3}`,
		`kind: split, request: {"@type": /umpire.v1.PlanRequest}, error: {code: 3}`,
		request,
		request + `reply: {"@type": /umpire.v1.PlanResponse}`,
	} {
		if got, err := replay.Run(t.Context(), record(t, fields), replay.Decisions(service.New())); err == nil {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
	timesOut := func(context.Context, string, proto.Message) (proto.Message, error) {
		return nil, context.DeadlineExceeded
	}
	_, err := replay.Run(t.Context(), record(t, request+`error: {code: 3}`), timesOut)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a timeout gave %v", err)
	}
}

func TestSkipReason(t *testing.T) {
	for fields, skipped := range map[string]bool{
		``:                 false,
		`error: {code: 3}`: false,
		`error: {code: 9}`: false,
		`error: {code: 8}`: true,
		`masked: true`:     true,
		`incomplete: true`: true,
	} {
		if got := replay.SkipReason(record(t, fields)); (got != "") != skipped {
			t.Errorf("%s: got %q", fields, got)
		}
	}
}

func TestStrategyEffects(t *testing.T) {
	// Under even, each of these targets gets 2 replicas.
	accepted := splitRequest(`replicas: 4, even: {}, targets: [{name: a, current: 1}, {name: b}]`)
	refused := splitRequest(`replicas: -1, even: {}, targets: [{name: a}]`)
	recorded := func(a, b int) string {
		return splitReply(fmt.Sprintf(`targets: [{name: a, replicas: %d}, {name: b, replicas: %d}]`, a, b))
	}
	const early, late = `time: "2026-01-01T00:00:00Z", `, `time: "2026-01-02T00:00:00Z", `
	effects := replay.StrategyEffects{}
	for _, c := range []struct {
		fields  string
		differs bool
	}{
		{`subject: same, ` + accepted + recorded(2, 2), false},
		{`subject: moved, id: "2", ` + late + accepted + recorded(3, 1), true},
		{`subject: moved, id: "1", ` + late + accepted + recorded(0, 4), true},
		{`subject: moved, id: "3", ` + early + accepted + recorded(2, 2), false},
		{`subject: moved, id: "4", ` + late + refused + `error: {code: 3}`, false},
		{`subject: accepted, ` + accepted + `error: {code: 9}`, true},
		{`subject: refused, ` + refused + recorded(2, 2), true},
	} {
		d := record(t, c.fields)
		if got := effects.Add(d, run(t, d)); got != c.differs {
			t.Errorf("%s: differs = %t", c.fields, got)
		}
	}

	want := replay.StrategyEffects{
		"same": {Splits: 1},
		"moved": {Splits: 4, Different: 2, Latest: replay.SplitChange{
			Starts: 1, Stops: 1,
			Targets: []replay.TargetChange{{Name: "a", Before: 3, After: 2}, {Name: "b", Before: 1, After: 2}},
		}},
		"accepted": {Splits: 1, Different: 1, Latest: replay.SplitChange{
			Starts:  3,
			Targets: []replay.TargetChange{{Name: "a", Before: 1, After: 2}, {Name: "b", Before: 0, After: 2}},
		}},
		"refused": {Splits: 1, Different: 1, Refused: 1, Latest: replay.SplitChange{
			Refusal: &refusal.Error{Code: codes.InvalidArgument, Reason: refusal.ReasonInvalid},
		}},
	}
	diff := cmp.Diff(want, effects,
		cmpopts.IgnoreUnexported(replay.StrategyEffect{}), cmpopts.IgnoreFields(refusal.Error{}, "Message", "Fields"))
	if diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
