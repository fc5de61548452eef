package remedy_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
	"github.com/umpire/umpire/service/remedy"
)

func parse(t *testing.T, fields string) *umpirev1.CalculateRemedyActionsRequest {
	t.Helper()
	return servicetest.Parse(t, &umpirev1.CalculateRemedyActionsRequest{}, fields)
}

func calculate(t *testing.T, fields string) *umpirev1.CalculateRemedyActionsResponse {
	t.Helper()
	reply, err := remedy.Calculate(t.Context(), parse(t, fields))
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestWhenARemedyApplies(t *testing.T) {
	const (
		cluster = `explain: true, now: "2026-03-01T12:01:00Z", clusters: [{name: c, labels: {env: prod}, conditions: [
 {type: A, status: "False", lastTransitionTime: "2026-03-01T12:00:00Z"}, {type: B, status: "True"}]}]`

		holds    = `{conditionType: A, operator: Equal, conditionStatus: "False", heldFor: 60s}`
		in10s    = `{conditionType: A, operator: Equal, conditionStatus: "False", heldFor: 70s}`
		in30s    = `{conditionType: A, operator: NotEqual, conditionStatus: "True", heldFor: 90s}`
		fails    = `{conditionType: B, operator: NotEqual, conditionStatus: "True"}`
		absent   = `{conditionType: C, operator: NotEqual, conditionStatus: "True"}`
		noTime   = `{conditionType: B, operator: Equal, conditionStatus: "True", heldFor: 1s}`
		badCase  = `{conditionType: B, operator: Equal, conditionStatus: "true"}`
		matched  = "MATCHED c"
		excluded = "NOT_COVERED c"
	)
	for _, c := range []struct {
		remedy, notes string
		recheckAfter  time.Duration
	}{
		{"actions: []", matched, 0},
		{"clusterAffinity: {}", excluded, 0},
		{"clusterAffinity: {clusterNames: [z, c], labelSelector: env=prod}", matched, 0},
		{"clusterAffinity: {clusterNames: [z], labelSelector: env=prod}", excluded, 0},
		{"clusterAffinity: {clusterNames: [c], labelSelector: env!=prod}", excluded, 0},
		{"decisionMatches: {}", "NOT_MATCHED c", 0},
		{"decisionMatches: {anyOf: [" + fails + ", " + holds + "]}", matched, 0},
		{"decisionMatches: {anyOf: [" + absent + "]}", "NOT_MATCHED c", 0},
		{"decisionMatches: {anyOf: [" + holds + "], allOf: [" + fails + "]}", "NOT_MATCHED c", 0},
		{"decisionMatches: {anyOf: [" + in30s + ", " + in10s + "]}", "PENDING c", 10 * time.Second},
		{"decisionMatches: {allOf: [" + in30s + ", " + in10s + "]}", "PENDING c", 30 * time.Second},
		{"decisionMatches: {anyOf: [" + noTime + "]}", "NOT_MATCHED c; NO_TRANSITION_TIME c", 0},
		{"decisionMatches: {anyOf: [" + badCase + ", " + badCase + "]}", "NOT_MATCHED c; STATUS_CASE c", 0},
	} {
		reply := calculate(t, cluster+", remedies: [{name: r, "+c.remedy+"}]")
		if got := servicetest.Notes(append(reply.GetExplanation(), reply.GetWarnings()...)...); got != c.notes {
			t.Errorf("%s: got %s, want %s", c.remedy, got, c.notes)
		}
		result := reply.GetClusters()[0]
		applies := len(result.GetMatchedRemedies()) == 1
		if applies != (c.notes == matched) || result.GetRecheckAfter().AsDuration() != c.recheckAfter {
			t.Errorf("%s: got %v", c.remedy, result)
		}
	}
}

func TestActionsAreSortedSets(t *testing.T) {
	result := calculate(t, `remedies: [{name: r, actions: [c, a]}, {name: s, actions: [a]}],
 clusters: [{name: east, currentActions: [z, c, z]}]`).GetClusters()[0]
	if !slices.Equal(result.GetActions(), []string{"a", "c"}) ||
		!slices.Equal(result.GetAdded(), []string{"a"}) || !slices.Equal(result.GetRemoved(), []string{"z"}) {
		t.Errorf("got %v", result)
	}
}

func TestEachClusterUsesItsOwnFirstCondition(t *testing.T) {
	reply := calculate(t, `remedies: [{name: r, decisionMatches: {anyOf: [
  {conditionType: A, operator: Equal, conditionStatus: "True"}]}}],
 clusters: [{name: east, conditions: [{type: A, status: "True"}, {type: A, status: "False"}]}, {name: west}]`)
	east, west := reply.GetClusters()[0], reply.GetClusters()[1]
	if len(east.GetMatchedRemedies()) != 1 || len(west.GetMatchedRemedies()) != 0 {
		t.Errorf("got %v", reply)
	}
	if got := servicetest.Notes(reply.GetWarnings()...); got != "DUPLICATE_CONDITION east" {
		t.Errorf("got %s", got)
	}
}

func TestBadFields(t *testing.T) {
	_, err := remedy.Calculate(t.Context(), parse(t, `clusters: [{}], remedies: [{name: r, actions: [""],
 clusterAffinity: {labelSelector: "a in ("}, decisionMatches: {
  anyOf: [{conditionType: A, operator: equal, conditionStatus: x, heldFor: 1s}], allOf: [{heldFor: -1s}]}}]`))
	const (
		allOf = " remedies[0].decisionMatches.allOf[0]"
		want  = "INVALID_FIELD remedies[0].clusterAffinity.labelSelector; " +
			"UNKNOWN_VALUE remedies[0].decisionMatches.anyOf[0].operator Equal; " +
			"MISSING_FIELD" + allOf + ".conditionType; MISSING_FIELD" + allOf + ".operator; " +
			"MISSING_FIELD" + allOf + ".conditionStatus; INVALID_FIELD" + allOf + ".heldFor; " +
			"INVALID_FIELD remedies[0].actions[0]; MISSING_FIELD clusters[0].name; MISSING_FIELD now"
	)
	if got := servicetest.BadFields(err); got != want {
		t.Errorf("got %s", got)
	}
}

func TestItStopsWhenTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := remedy.Calculate(ctx, parse(t, "clusters: [{name: c}]")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
