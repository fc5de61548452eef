package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

func TestASpaceIsPointedOutOnlyIfNothingMatches(t *testing.T) {
	s := stateServer{t, testkit.Serve(t)}
	s.decide("split", `{subject: web, replicas: 2, targets: [{name: east}, {name: "west "}]}`)
	for cluster, wantsHint := range map[string]bool{"east ": true, " east": true, "west ": false, "north": false} {
		for _, command := range []string{"history", "history placements", "history clusters", "replay"} {
			got := s.run("", append(strings.Fields(command), "--cluster", cluster)...)
			if strings.Contains(got.Err, `"`+cluster+`" has a space`) != wantsHint {
				t.Errorf("%s --cluster %q: %+v", command, cluster, got)
			}
		}
	}
	for _, path := range []string{
		"?cluster=east%20", "?subject=web%20", "?subjectPrefix=%20w", ":summary?cluster=east%20",
	} {
		testkit.Contains(t, testkit.HTTP(t, http.MethodGet, s.URL+"/v1/placements"+path, "").Body, "FILTER_HAS_SPACE")
	}
	testkit.Contains(t, testkit.Umpire(t, logLine("a", 3, 1), "history", "-f-", "--caller", "me ").Err, "has a space")
}

func TestAWorkloadsSubjectLeadsToItsSchedule(t *testing.T) {
	s := stateServer{t, testkit.Serve(t)}
	s.decide("schedule", `{subject: fleet/prod, clusters: [{name: east, capacity: {cpu: 4}}], workloads: [
		{name: web, replicas: 1, request: {cpu: 1}}, {name: huge, replicas: 1, request: {cpu: 9}}]}`)
	for workload, wantsHint := range map[string]bool{"web": true, "huge": true, "other": false} {
		got := s.run("", "history", "--subject", "fleet/prod/"+workload)
		if strings.Contains(got.Err, `use --subject "fleet/prod"`) != wantsHint || got.Status != 0 {
			t.Errorf("%s: %+v", workload, got)
		}
	}
}

func TestANewGenerationOfAConditionShows(t *testing.T) {
	got := testkit.Umpire(t, `{conditions: [{type: Ready, status: "True", reason: Up, observedGeneration: 3}],
set: [{type: Ready, status: "True", reason: Up, message: fine, observedGeneration: 4}]}`, "conditions", "-f-")
	testkit.Contains(t, words(got.Out), "Conditions: changed", "SINCE GENERATION MESSAGE", " 4 fine")
}
