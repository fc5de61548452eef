package schedule

import (
	"strings"
	"testing"
)

func TestExplanationSaysWhyAWorkloadMovesItsOwnReplicas(t *testing.T) {
	const (
		clusters = "explain: true, clusters: [{name: a}, {name: b}, {name: c, capacity: {cpu: 0}}], "
		toBounds = " to meet the bounds of its targets or domains."
	)
	for fields, want := range map[string]string{
		"targets: [{name: a, current: 8}]":                          "4 running replicas to rebalance.",
		"targets: [{name: a, current: 8}], balanced: {maxMoves: 1}": "1 running replica to rebalance.",
		"targets: [{name: a, current: 8}], balanced: {maxMoves: 0}": "",
		"targets: [{name: a, current: 9}, {name: b, current: 9}]":   "",
		"targets: [{name: a, current: 4}, {name: x, current: 4}]":   "",
		"targets: [{name: a, current: 4}, {name: c, current: 4}]":   "4 running replicas for lack of room.",
		"targets: [{name: a, current: 8, max: 7}]": "1 running replica" + toBounds +
			" It moves 3 running replicas to rebalance.",
		"targets: [{name: a, current: 8}], balanced: {maxMoves: 0, domains: [{name: b, min: 2}]}": "2 running replicas" +
			toBounds + " Its balanced.maxMoves limits only rebalancing, and not what a bound forces.",
		"targets: [{name: a, current: 8}], balanced: {maxMoves: 0, survive: {minAvailable: 3}}": "3 running replicas " +
			"to meet survive. Its balanced.maxMoves limits only rebalancing, and survive is a bound.",
	} {
		reply := scheduleText(t, clusters+"workloads: [{name: w, replicas: 8, request: {cpu: 1}, "+fields+"}]")
		_, got, _ := strings.Cut(reply.GetExplanation()[0].GetMessage(), " It moves ")
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", fields, got, want)
		}
	}
}
