package replicas_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/service/internal/servicetest"
	"github.com/umpire/umpire/service/replicas"
)

const threeDomains = `targets: [{name: eu-1, domain: eu}, {name: us-1, domain: us}, {name: eu-2, domain: eu},
	{name: ap}]`

func TestReplyListsDomainsAndSurvivors(t *testing.T) {
	for _, c := range []struct{ request, want string }{
		{
			"replicas: 12, balanced: {survive: {minAvailable: 100%}}, " + threeDomains,
			"ap=6[ap] eu=6[eu-1 eu-2] us=6[us-1] surplus=6 survivors=12",
		},
		{"replicas: 12, " + threeDomains, "ap=3[ap] eu=6[eu-1 eu-2] us=3[us-1]"},
		// 61% of 10 rounds up to 7.
		{
			"replicas: 10, balanced: {survive: {minAvailable: 61%}}, targets: [{name: a}, {name: b}]",
			"a=7[a] b=7[b] surplus=4 survivors=7",
		},
		{"replicas: 2, balanced: {survive: {minAvailable: 0}}, targets: [{name: a}]", "a=2[a] survivors=0"},
		{"replicas: 2, balanced: {domains: [{name: a}]}, targets: [{name: a}]", "a=2[a]"},
		{"replicas: 2, balanced: {elastic: true}, targets: [{name: a}]", ""},
		{"replicas: 2, fill: {}, " + threeDomains, ""},
	} {
		reply := mustSplit(t, parse(t, c.request))
		var parts []string
		for _, d := range reply.GetDomains() {
			parts = append(parts, fmt.Sprintf("%s=%d%v", d.GetName(), d.GetReplicas(), d.GetTargets()))
		}
		if reply.GetSurplus() > 0 {
			parts = append(parts, fmt.Sprint("surplus=", reply.GetSurplus()))
		}
		if reply.Survivors != nil {
			parts = append(parts, fmt.Sprint("survivors=", reply.GetSurvivors()))
		}
		if got := strings.Join(parts, " "); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.request, got, c.want)
		}
	}
}

func TestDomainWarnings(t *testing.T) {
	for _, c := range []struct{ request, want string }{
		{"replicas: 12, balanced: {survive: {minAvailable: 100%}}, " + threeDomains, ""},
		{"replicas: 4, balanced: {survive: {minAvailable: 1}}, targets: [{name: a}]", "CANNOT_SURVIVE"},
		{"replicas: 4, balanced: {survive: {minAvailable: 3}}, targets: [{name: a}, {name: b, max: 2}]", "CANNOT_SURVIVE"},
		{"replicas: 4, balanced: {survive: {minAvailable: 2}}, targets: [{name: a}, {name: b, max: 2}]", ""},
		{"replicas: 1, balanced: {elastic: true, survive: {minAvailable: 5}}, targets: [{name: a}, {name: b}]", ""},
		{
			"replicas: 4, balanced: {domains: [{name: eu, min: 9}]}, targets: [{name: a, domain: eu, capacity: 2}, {name: b}]",
			"FLOOR_LOWERED eu",
		},
		{"replicas: 4, balanced: {domains: [{name: a, max: 3}]}, targets: [{name: a}]", "UNPLACED"},
		{"replicas: 4, fill: {}, " + threeDomains, "FIELD_IGNORED domain targets[0].domain"},
	} {
		if got := servicetest.Notes(mustSplit(t, parse(t, c.request)).GetWarnings()...); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.request, got, c.want)
		}
	}
}

func TestBadDomainFields(t *testing.T) {
	const targets = "replicas: 4, targets: [{name: a, domain: europe, min: 2}, {name: b}], balanced: "
	for _, c := range []struct{ balanced, want string }{
		{"{domains: [{name: eruope}]}", "UNKNOWN_VALUE balanced.domains[0].name europe"},
		{"{elastic: true, domains: [{name: a}]}", "UNKNOWN_VALUE balanced.domains[0].name b"},
		{
			"{domains: [{name: b}, {name: b}, {}]}",
			"DUPLICATE_VALUE balanced.domains[1].name; MISSING_FIELD balanced.domains[2].name",
		},
		{
			"{domains: [{name: b, weight: 0, min: -1, max: x}], survive: {}}",
			"INVALID_FIELD balanced.domains[0].weight; INVALID_FIELD balanced.domains[0].min; " +
				"INVALID_FIELD balanced.domains[0].max; MISSING_FIELD balanced.survive.minAvailable",
		},
		{"{domains: [{name: b, min: 50%, max: 1}]}", "INVALID_FIELD balanced.domains[0].min"},
		{"{domains: [{name: europe, max: 1}]}", "INVALID_FIELD balanced.domains[0].max"},
		{"{domains: [{name: b, min: 3}]}", "INVALID_FIELD replicas"},
		{"{survive: {minAvailable: 5}}", "INVALID_FIELD balanced.survive.minAvailable"},
		{"{elastic: true, survive: {minAvailable: 101%}}", "INVALID_FIELD balanced.survive.minAvailable"},
	} {
		_, err := replicas.Split(parse(t, targets+c.balanced))
		if err == nil {
			t.Errorf("%s was accepted", c.balanced)
		} else if got := servicetest.BadFields(err); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.balanced, got, c.want)
		}
	}
}

func TestElasticAcceptsEveryTotal(t *testing.T) {
	for total := range 40 {
		reply := mustSplit(t, parse(t, fmt.Sprintf(`replicas: %d,
			balanced: {elastic: true, survive: {minAvailable: 3}, domains: [{name: eu, min: 4, max: 10%%}]},
			targets: [{name: a, domain: eu, min: 3, max: 20%%}, {name: b, replicas: 2, min: 50%%, max: 1}, {name: c}]`, total)))
		if reply.GetUnplaced() > 0 {
			t.Errorf("of %d, %d are unplaced", total, reply.GetUnplaced())
		}
	}
}

func TestExplainedBounds(t *testing.T) {
	// Each target is its floor and its ceiling, or -1 if it has no ceiling.
	for _, c := range []struct {
		request string
		want    []int32
	}{
		{"replicas: 7, balanced: {elastic: true}, targets: [{name: a, min: 25%, max: 30%}, {name: b}]", []int32{1, 3, 0, -1}},
		{"replicas: 7, targets: [{name: a, min: 25%, max: 30%}, {name: b}]", []int32{2, 2, 0, -1}},
		{"replicas: 1, balanced: {elastic: true}, targets: [{name: a, min: 2}, {name: b}]", []int32{0, 2, 0, 0}},
		{
			"replicas: 7, balanced: {domains: [{name: a, max: 3}]}, targets: [{name: a, min: 1}, {name: b}]",
			[]int32{1, 3, 0, -1},
		},
		{"replicas: 4, balanced: {survive: {minAvailable: 3}}, targets: [{name: a}, {name: b}]", []int32{0, 3, 0, 3}},
	} {
		var got []int32
		for _, a := range mustSplit(t, parse(t, "explain: true, "+c.request)).GetTargets() {
			ceiling := int32(-1)
			if a.Ceiling != nil {
				ceiling = a.GetCeiling()
			}
			got = append(got, a.GetFloor(), ceiling)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %v\nwant %v", c.request, got, c.want)
		}
	}
}
