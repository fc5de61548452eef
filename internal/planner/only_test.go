package planner_test

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestOnlyNarrowsAPlanBeforeItsSizeIsJudged(t *testing.T) {
	// Each workload fits alone. Together they do not survive the loss of a cluster.
	manifests := []string{cluster("east", 250), cluster("west", 250), dynamic}
	for i := range 200 {
		manifests = append(manifests, deployment(fmt.Sprint("app-", i), 2))
	}
	small := options()
	small.MaxReplyBytes = 8 << 10
	for name, req := range map[string]*umpirev1.PlanRequest{
		"plain":   {},
		"explain": {Explain: true, Render: true},
		"change":  {Base: files(manifests[:150]...)},
		"without": {Without: []string{"east"}, Scale: []string{"Deployment/app-0=3"}},
		"survive": {Survive: true},
		"sweep":   {Scale: []string{"Deployment/app-199=1..5"}},
	} {
		t.Run(name, func(t *testing.T) {
			req.Files = files(manifests...)
			testkit.Contains(t, describe(planner.Plan(t.Context(), req, small)), "narrow it with only")

			req.Only = []string{"Deployment/app-199"}
			want, err := planner.Plan(t.Context(), req, options())
			testkit.Must(t, err)
			got, err := planner.Plan(t.Context(), req, small)
			testkit.Must(t, err)
			if len(got.GetItems()) != 1 || !proto.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", describe(got, nil), describe(want, nil))
			}
			if req.GetSurvive() && !got.GetFailed() {
				t.Error("the other workloads take no room")
			}

			tiny := small
			tiny.MaxReplyBytes = 1
			testkit.Contains(t, describe(planner.Plan(t.Context(), req, tiny)), "name fewer")
		})
	}
}
