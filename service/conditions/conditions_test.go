package conditions_test

import (
	"fmt"
	"strings"
	"testing"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/conditions"
	"github.com/umpire/umpire/service/internal/servicetest"
)

func TestUpdate(t *testing.T) {
	const (
		stored = `explain: true, now: "2026-01-01T00:00:00Z", conditions: [
 {type: A, status: "True", reason: R, observedGeneration: 2, lastTransitionTime: "2020-01-01T00:00:00Z"},
 {type: B, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}], `
		// Each condition is its type, status, generation and year of transition.
		unchanged = "A True 2 2020, B True 0 2020"
	)
	for _, c := range []struct{ update, want, notes string }{
		{`set: [{type: C, status: "true"}]`, unchanged + ", C true 0 2026", "ADDED C; UNUSUAL_STATUS C"},
		{`set: [{type: A, status: "False", reason: R}]`, "B True 0 2020, A False 0 2026", "TRANSITION A"},
		{`set: [{type: A, status: "True", reason: S}]`, "B True 0 2020, A True 0 2020", "NEW_REASON A"},
		{
			`set: [{type: A, status: "True", reason: R, observedGeneration: 3}]`,
			"A True 3 2020, B True 0 2020", "NEW_GENERATION A",
		},
		{`set: [{type: A, status: "True", reason: R, observedGeneration: 1, message: M}]`, unchanged, "UNCHANGED A"},
		{`remove: [A, C]`, "B True 0 2020", "REMOVED A; ABSENT C"},
		{`set: [{type: C, status: "True"}], remove: [C]`, unchanged, "ADDED C; REMOVED C"},
	} {
		reply, err := conditions.Update(servicetest.Parse(t, &umpirev1.UpdateConditionsRequest{}, stored+c.update))
		if err != nil {
			t.Fatal(err)
		}
		var list []string
		for _, condition := range reply.GetConditions() {
			list = append(list, fmt.Sprintf("%s %s %d %d", condition.GetType(), condition.GetStatus(),
				condition.GetObservedGeneration(), condition.GetLastTransitionTime().AsTime().Year()))
		}
		if got := strings.Join(list, ", "); got != c.want || reply.GetChanged() != (c.want != unchanged) {
			t.Errorf("%s: got %s, and changed is %t", c.update, got, reply.GetChanged())
		}
		if got := servicetest.Notes(append(reply.GetExplanation(), reply.GetWarnings()...)...); got != c.notes {
			t.Errorf("%s: got %s, want %s", c.update, got, c.notes)
		}
	}
}

func TestRemovingATypeRemovesItsDuplicates(t *testing.T) {
	reply, err := conditions.Update(servicetest.Parse(t, &umpirev1.UpdateConditionsRequest{},
		"conditions: [{type: A}, {type: A}, {type: A}], remove: [A]"))
	if err != nil {
		t.Fatal(err)
	}
	if len(reply.GetConditions()) != 0 || servicetest.Notes(reply.GetWarnings()...) != "DUPLICATE_CONDITION A" {
		t.Errorf("got %v", reply)
	}
}

func TestBadFields(t *testing.T) {
	_, err := conditions.Update(servicetest.Parse(t, &umpirev1.UpdateConditionsRequest{},
		`conditions: [{}], set: [{}], remove: [""]`))
	const want = "MISSING_FIELD conditions[0].type; MISSING_FIELD set[0].type; MISSING_FIELD set[0].status; " +
		"INVALID_FIELD remove[0]; MISSING_FIELD now"
	if got := servicetest.BadFields(err); got != want {
		t.Errorf("got %s", got)
	}
}
