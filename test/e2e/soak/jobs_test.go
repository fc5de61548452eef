//go:build e2e && soak

package soak_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type templateForm int

const (
	asJSON templateForm = iota
	asStruct
)

// deploymentOf returns a Deployment of about that many bytes. Most of it is small fields, as in a real one.
func deploymentOf(size int) string {
	var env []string
	for i := range size / 50 {
		env = append(env, fmt.Sprintf(`{"name":"SETTING_%05d","value":"value-of-%05d"}`, i, i))
	}
	return fmt.Sprintf(`{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"namespace":"shop","name":"web"},`+
		`"spec":{"replicas":1,"template":{"spec":{"containers":[{"name":"web","env":[%s]}]}}}}`, strings.Join(env, ","))
}

// renderJob renders a template for some clusters, each with its own number of replicas.
func renderJob(t *testing.T, form templateForm, size, clusters int) job {
	req := &umpirev1.MergePlacementRequest{}
	var names, overrides []string
	for i := range clusters {
		names = append(names, fmt.Sprintf(`"c%03d"`, i))
		overrides = append(overrides,
			fmt.Sprintf(`{"cluster": "c%03d", "patches": [{"path": "/spec/replicas", "value": %d}]}`, i, i))
	}
	testkit.Must(t, protojson.Unmarshal(fmt.Appendf(nil, `{"subject": "deployment/shop/web", "render": true,
		"spec": {"overrides": [{"controller": "scheduler", "clusters": [%s]}]},
		"setPlacements": [{"controller": "scheduler", "clusters": [%s]}]}`,
		strings.Join(overrides, ","), strings.Join(names, ",")), req))
	if form == asJSON {
		req.Spec.TemplateJson = deploymentOf(size)
	} else {
		req.Spec.Template = &structpb.Struct{}
		testkit.Must(t, protojson.Unmarshal([]byte(deploymentOf(size)), req.GetSpec().GetTemplate()))
	}
	want, err := client.InProcess().MergePlacement(t.Context(), req)
	testkit.Must(t, err)
	last := want.GetRendered()[clusters-1]
	return func(ctx context.Context, c *client.Client) error {
		reply, err := c.MergePlacement(ctx, req)
		if err != nil {
			return err
		}
		// Comparing every object would take the processors from the server.
		if len(reply.GetRendered()) != clusters || !proto.Equal(reply.GetRendered()[clusters-1], last) {
			return errWrongAnswer
		}
		return nil
	}
}

func splitJob(t *testing.T) job {
	req := split(5)
	want, err := client.InProcess().SplitReplicas(t.Context(), req)
	testkit.Must(t, err)
	return func(ctx context.Context, c *client.Client) error {
		reply, err := c.SplitReplicas(ctx, req)
		if err == nil && !proto.Equal(reply, want) {
			return errWrongAnswer
		}
		return err
	}
}

// batchJob fails if any of its splits does.
func batchJob(splits, targets int) job {
	req := &umpirev1.BatchDecideRequest{}
	for i := range splits {
		one := split(targets)
		one.Subject = fmt.Sprint("deployment/shop/web-", i)
		one.Replicas = new(int32(i))
		for _, target := range one.GetTargets() {
			target.Capacity = new(int32(1000))
		}
		req.Requests = append(req.Requests, &umpirev1.DecisionRequest{Request: &umpirev1.DecisionRequest_Split{Split: one}})
	}
	return func(ctx context.Context, c *client.Client) error {
		reply, err := c.BatchDecide(ctx, req)
		if err != nil {
			return err
		}
		if len(reply.GetResults()) != splits {
			return errWrongAnswer
		}
		for i, result := range reply.GetResults() {
			if result.GetError() != nil {
				return client.ErrorOf(result)
			}
			if replicasOf(result.GetSplit()) != i {
				return errWrongAnswer
			}
		}
		return nil
	}
}

func replicasOf(reply *umpirev1.SplitReplicasResponse) (sum int) {
	for _, target := range reply.GetTargets() {
		sum += int(target.GetReplicas())
	}
	return sum
}

// largeFleet is manifests that take a server about a second to plan.
func largeFleet() string {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: c%03d}}\n---\n", i)
	}
	for i := range 3000 {
		fmt.Fprintf(&text, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: w%d}, spec: {replicas: 20}}\n---\n", i)
	}
	return text.String() + `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: all},
  spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}],
    placement: {replicaScheduling: {replicaSchedulingType: Divided}}}}`
}
