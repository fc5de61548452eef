//go:build unix

package bench_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

// remedies makes a request in which every remedy matches every cluster.
func remedies(count, clusters int) decision.Request {
	req := &umpirev1.CalculateRemedyActionsRequest{}
	for i := range count {
		req.Remedies = append(req.Remedies, &umpirev1.Remedy{
			Name: fmt.Sprint("remedy-", i), Actions: []string{fmt.Sprint("Action", i%5)},
			ClusterAffinity: &umpirev1.ClusterAffinity{LabelSelector: "env=prod"},
			DecisionMatches: &umpirev1.DecisionMatches{AnyOf: []*umpirev1.ConditionMatch{
				{ConditionType: "DNSReady", Operator: "Equal", ConditionStatus: "False"},
			}},
		})
	}
	for i := range clusters {
		req.Clusters = append(req.Clusters, &umpirev1.ClusterState{
			Name: fmt.Sprint("cluster-", i), Labels: map[string]string{"env": "prod"},
			Conditions: []*umpirev1.Condition{{Type: "Ready", Status: "True"}, {Type: "DNSReady", Status: "False"}},
		})
	}
	return req
}

func claims(count int) decision.Request {
	req := &umpirev1.ResolveOwnershipRequest{
		Resource: &umpirev1.Resource{ApiVersion: "v1", Kind: "ConfigMap", Namespace: "shop", Name: "limits"},
	}
	for i := range count {
		req.Claims = append(req.Claims, &umpirev1.Claim{
			ApiVersion: "config.projectsveltos.io/v1beta1",
			Kind:       "ClusterProfile",
			Name:       fmt.Sprint("profile-", i),
			Tier:       proto.Int32(int32(1 + i*7919%count)),
		})
	}
	return req
}

// patches makes a request in which each patch adds a key to the same object of one cluster.
func patches(count int) decision.Request {
	req := federated(deployment(0), 1)
	cluster := req.GetSpec().GetOverrides()[0].GetClusters()[0]
	cluster.Patches = nil
	for i := range count {
		cluster.Patches = append(cluster.Patches, &umpirev1.Patch{
			Op: "add", Path: fmt.Sprint("/metadata/labels/key-", i), ValueJson: `"patched"`,
		})
	}
	return req
}

// countResults counts the matched remedies, the answered claims, or the rendered objects and patches.
func countResults(reply decision.Reply) (n int) {
	switch r := reply.(type) {
	case *umpirev1.CalculateRemedyActionsResponse:
		for _, c := range r.GetClusters() {
			n += len(c.GetMatchedRemedies())
		}
	case *umpirev1.ResolveOwnershipResponse:
		n = len(r.GetClaims())
	case *umpirev1.MergePlacementResponse:
		for _, object := range r.GetRendered() {
			n += strings.Count(object.GetObjectJson(), `"patched"`)
			n += strings.Count(object.GetObjectJson(), `"cluster":`)
		}
	}
	return n
}

// BenchmarkScale makes one list of a request 10 times longer at each step.
func BenchmarkScale(b *testing.B) {
	for _, c := range []struct {
		name            string
		kind            *decision.Kind
		resultsPerEntry int
		request         func(n int) decision.Request
	}{
		{"remedies", decision.Remedy, 10, func(n int) decision.Request { return remedies(n, 10) }},
		{"remedy-clusters", decision.Remedy, 10, func(n int) decision.Request { return remedies(10, n) }},
		{"placement-clusters", decision.Placement, 1, func(n int) decision.Request { return federated(deployment(0), n) }},
		{"claims", decision.Ownership, 1, claims},
		{"patches", decision.Placement, 1, patches},
	} {
		for n := 10; n <= 10_000; n *= 10 {
			b.Run(c.name+"/"+strconv.Itoa(n), func(b *testing.B) {
				ctx := b.Context()
				s := service.New()
				req := c.request(n)
				decide := func() (decision.Reply, error) { return c.kind.Decide(ctx, s, req) }
				reply, err := decide()
				testkit.Must(b, err)
				if got := countResults(reply); got != n*c.resultsPerEntry {
					b.Fatalf("the reply has %d results, not %d", got, n*c.resultsPerEntry)
				}
				measure(b, decide)
			})
		}
	}
}
