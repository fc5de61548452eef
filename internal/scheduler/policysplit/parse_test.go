package policysplit_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
)

func TestParseAcceptsTextAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]int32{
		"": 0, " \n": 0, "{}": 0, "# nothing\n": 0, "null": 0, "---\n": 0, "balanced:\ntargets:\n": 0,
		"\uFEFFbalanced:\r\n  maxMoves: 2 # slowly\r\n":  2,
		`{"balanced": {"maxMoves": 3, "elastic": true}}`: 3,
		"targets: [{min: 5, max: 10%}, {min: 9}]":        0,
	} {
		settings, err := policysplit.Parse(text)
		if err != nil || settings.MaxMoves() != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestParseNamesEveryBadFieldAndItsLine(t *testing.T) {
	for text, want := range map[string][]string{
		"immovable: true\ndomainLable: region": {`2 domainLable "domainLabel"`},
		"balanced:\n  survive:\n    minAvailble: 1": {
			`3 balanced.survive.minAvailble "minAvailable"`, `2 balanced.survive.minAvailable ""`,
		},
		"targets:\n- min: 1\n- wieght: 1\n  tier: -1\n  max: 120%": {
			`3 targets[1].wieght "weight"`, `5 targets[1].max ""`, `4 targets[1].tier ""`,
		},
		"targets:\n- name: a\n  current: 1": {
			`3 targets[0].current ""`, `2 targets[0].name "clusterNames"`,
		},
		"targets: [{clusterNames: [], labelSelector: ' '}]": {
			`1 targets[0].clusterNames ""`, `1 targets[0].labelSelector ""`,
		},
		"targets: [{labelSelector: }]":                          {`1 targets[0].labelSelector ""`},
		"targets: [{clusterNames: a}]":                          {`1 targets[0].clusterNames ""`},
		"targets: [{labelSelector: {matchLabels: {a: b}}}]":     {`1 targets[0].labelSelector ""`},
		"targets: [{labelSelector: 'a in b'}]":                  {`1 targets[0].labelSelector ""`},
		"targets: [{min: 5, max: 3}, 7]":                        {`1 targets[0].min ""`, `1 targets[1] ""`},
		"targets: {min: 1}":                                     {`1 targets ""`},
		"targets: [{domain: " + strings.Repeat("x", 254) + "}]": {`1 targets[0].domain ""`},
		"balanced: {elastic: false, maxMoves: -1}":              {`1 balanced.elastic ""`, `1 balanced.maxMoves ""`},
		"balanced: {survive: 70%}":                              {`1 balanced.survive ""`},
		"balanced: {domains: [{name: a, min: 60%, max: 50%}, {name: a}]}": {
			`1 balanced.domains[0].min ""`, `1 balanced.domains[1].name ""`,
		},
		"domainLabel:\nbalanced:\n  survive:\ntargets:\n- max:": {
			`3 balanced.survive ""`, `1 domainLabel ""`, `5 targets[0].max ""`,
		},
		"domainLabel: a b":                  {`1 domainLabel ""`},
		"replicas: 3":                       {`1 replicas ""`},
		"balanced":                          {`1  ""`},
		"immovable: true\nimmovable: false": {`2  ""`},
		"immovable: true\n---\ntargets: []": {`3  ""`},
		"immovable: true\na: b: c":          {`2  ""`},
		"#" + strings.Repeat("x", 32<<10):   {`1  ""`},
	} {
		_, err := policysplit.Parse(text)
		refused, ok := errors.AsType[*refusal.Error](err)
		if !ok {
			t.Errorf("%.80q: got %v, want a refusal", text, err)
			continue
		}
		var got []string
		for _, field := range refused.Fields {
			got = append(got, fmt.Sprintf("%d %s %q", policysplit.Line(text, field.Path), field.Path, field.Suggestion))
		}
		t.Log(err)
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%.80q: got %q, want %q", text, got, want)
		}
	}
}

func TestParseSaysHowToMendACommonMistake(t *testing.T) {
	for text, want := range map[string]string{
		"survive: {minAvailable: 1}": "survive: is not allowed here; put it inside balanced",
		"min: 1":                     "min: is not allowed here; put it in an entry of targets",
		"balanced: {domainLabel: a, maxMoves: 1}": "balanced.domainLabel: is not allowed here; " +
			"put it at the top of the annotation",
		"balanced: {minAvailable: 1}": "balanced.minAvailable: is not allowed here; put it inside survive",
		"targets: [{labelSelector: a=b,c=d}]": "targets[0].c=d: is not allowed here; " +
			"inside {}, a labelSelector with a comma needs quotes",
		"targets: [{min: 60%, max: 50%}]": "targets[0].min: is 60%, above the max of 50%",
		"targets: [{min: 6, max: 5}]":     "targets[0].min: is 6, above the max of 5",
		"targets: [{min: }]":              "targets[0].min: has no value; give it one, or leave it out",
	} {
		_, err := policysplit.Parse(text)
		if err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestCheckFindsAnEntryThatMatchesNoCluster(t *testing.T) {
	all := clusters{cluster("east", 9, label("cost", "high")), cluster("west", 9, label("cost", "low"))}
	for entry, want := range map[string]string{
		"{labelSelector: cost=expensive}":                  "no cluster matches it",
		"{labelSelector: cost=high, clusterNames: [west]}": "no cluster in clusterNames matches it",
		"{labelSelector: 'cost in (high, expensive)'}":     "",
		"{labelSelector: cost!=expensive}":                 "",
	} {
		if want != "" {
			want = "LABEL_NOT_LISTED: In umpire/split, targets[0].labelSelector: " + want + ", so the entry has no effect."
		}
		if got := messages(parse(t, "targets: ["+entry+"]").Check(all)); got != want {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func TestCheckSuggestsTheNearestName(t *testing.T) {
	const text = `domainLabel: regoin
balanced: {domains: [{name: east}, {name: wset}]}
targets:
  - clusterNames: [east, wets]
  - labelSelector: csot=high
  - labelSelector: region=euorpe,cost=low`
	all := clusters{cluster("east", 9, region("europe"), label("cost", "high")), cluster("west", 9)}
	settings := parse(t, text)
	warnings := settings.Check(all)
	var got []string
	for _, w := range warnings {
		got = append(got, fmt.Sprintln(policysplit.Line(text, fieldpath.Parse(w.GetField())), w.GetCode(), w.GetSuggestion()))
	}
	want := []string{
		"1 DOMAIN_LABEL_MISSING region\n", "2 DOMAIN_NOT_LISTED west\n", "4 CLUSTER_NOT_LISTED west\n",
		"5 LABEL_NOT_LISTED cost\n", "6 LABEL_NOT_LISTED europe\n",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	a := schedule(t, all, policysplit.Options{}, newItem("web", newScheduler(t, all, divided), settings, 2, ""))[0]
	if messages(a.Warnings) != messages(warnings) {
		t.Errorf("the answer's warnings are\n%s", messages(a.Warnings))
	}
}
