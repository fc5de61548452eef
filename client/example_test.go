package client_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/client"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// networkDown makes every connection fail.
var networkDown = client.WithDialOptions(grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
	return nil, errors.New("the network is down")
}))

func ExampleNew() {
	c, err := client.New("umpire-headless.umpire.svc:7600",
		client.WithTLS(nil),
		client.WithTimeout(2*time.Second),
		client.WithTracing(noop.NewTracerProvider()),
		client.WithFallback(),
	)
	if err != nil {
		panic(err)
	}
	defer c.Close()
	fmt.Println("fallbacks so far:", c.Fallbacks())
	// Output: fallbacks so far: 0
}

func ExampleWithTokenFile() {
	// Add WithTLS, or WithPlaintextToken behind a service mesh.
	_, err := client.New("umpire-headless.umpire.svc:7600", client.WithTokenFile("/var/run/secrets/umpire/token"))
	fmt.Println(err)
	// Output: umpire: a token needs TLS, unless the server is on loopback
}

func ExampleWithFallbackReport() {
	c := must(client.New("127.0.0.1:7600", networkDown, client.WithFallbackReport(func(f client.Fallback) {
		fmt.Println(f.Method, "fell back")
	})))
	defer c.Close()
	req := &umpirev1.ResolveOwnershipRequest{Claims: []*umpirev1.Claim{{Name: "base"}}}
	reply := must(c.ResolveOwnership(context.Background(), req))
	fmt.Println(reply.GetOwner().GetName(), c.Fallbacks())
	// Output:
	// ResolveOwnership fell back
	// base 1
}

func ExampleClient_SplitReplicas() {
	reply := must(client.InProcess().SplitReplicas(context.Background(), &umpirev1.SplitReplicasRequest{
		Replicas: proto.Int32(10),
		Targets: []*umpirev1.Target{
			{Name: "east", Replicas: client.Percent(50)},
			{Name: "west", Max: client.Count(1)},
			{Name: "north"},
		},
	}))
	for _, target := range reply.GetTargets() {
		fmt.Println(target.GetName(), target.GetReplicas())
	}
	// Output:
	// east 5
	// west 1
	// north 4
}

func ExampleClient_ResolveOwnership() {
	reply := must(client.InProcess().ResolveOwnership(context.Background(), &umpirev1.ResolveOwnershipRequest{
		Holder: &umpirev1.Holder{Name: "base", Tier: client.Count(100)},
		Claims: []*umpirev1.Claim{{Name: "hotfix", Tier: proto.Int32(50)}},
	}))
	fmt.Println(reply.GetOwner().GetName(), reply.GetClaims()[0].GetReason(), reply.GetRequeue()[0].GetName())
	// Output: hotfix LOWER_TIER base
}

func ExampleClient_CalculateRemedyActions() {
	drain := &umpirev1.Remedy{Name: "drain", Actions: []string{"Drain"}, DecisionMatches: &umpirev1.DecisionMatches{
		AnyOf: []*umpirev1.ConditionMatch{{ConditionType: "Ready", Operator: "Equal", ConditionStatus: "False"}},
	}}
	east := &umpirev1.ClusterState{Name: "east", Conditions: []*umpirev1.Condition{{Type: "Ready", Status: "False"}}}
	reply := must(client.InProcess().CalculateRemedyActions(context.Background(), &umpirev1.CalculateRemedyActionsRequest{
		Remedies: []*umpirev1.Remedy{drain},
		Clusters: []*umpirev1.ClusterState{east},
	}))
	fmt.Println(reply.GetClusters()[0].GetActions())
	// Output: [Drain]
}

func ExampleClient_MergePlacement() {
	reply := must(client.InProcess().MergePlacement(context.Background(), &umpirev1.MergePlacementRequest{
		Spec:          &umpirev1.FederatedSpec{TemplateJson: `{"spec":{"replicas":1}}`},
		SetPlacements: []*umpirev1.PlacementUpdate{{Controller: "scheduler", Clusters: []string{"east"}}},
		SetOverrides: []*umpirev1.ControllerOverrides{{Controller: "scheduler", Clusters: []*umpirev1.ClusterPatches{
			{Cluster: "east", Patches: []*umpirev1.Patch{{Path: "/spec/replicas", ValueJson: "4"}}},
		}}},
		Render: true,
	}))
	fmt.Println(reply.GetRendered()[0].GetObjectJson())
	// Output: {"spec":{"replicas":4}}
}

func ExampleClient_UpdateConditions() {
	reply := must(client.InProcess().UpdateConditions(context.Background(), &umpirev1.UpdateConditionsRequest{
		Conditions: []*umpirev1.Condition{{Type: "Ready", Status: "True", Message: "2 pods"}},
		Set:        []*umpirev1.Condition{{Type: "Ready", Status: "True", Message: "3 pods"}},
	}))
	fmt.Println(reply.GetChanged())
	// Output: false
}

func ExampleError() {
	_, err := client.InProcess().SplitReplicas(context.Background(), &umpirev1.SplitReplicasRequest{
		Targets: []*umpirev1.Target{{Name: "east", Current: -1}},
	})
	var refused *client.Error
	if errors.Is(err, client.ErrInvalid) && errors.As(err, &refused) {
		for _, field := range refused.Fields {
			fmt.Println(field.Path)
		}
	}
	// Output:
	// replicas
	// targets[0].current
}

func ExampleInProcess() {
	c := client.InProcess()
	req := &umpirev1.ResolveOwnershipRequest{Claims: []*umpirev1.Claim{{Name: "base"}}}
	reply := must(c.ResolveOwnership(context.Background(), req))
	fmt.Println(reply.GetClaims()[0].GetReason())
	// Output: UNOWNED
}

func ExampleWithFallback() {
	c := must(client.New("127.0.0.1:7600", networkDown, client.WithFallback()))
	defer c.Close()
	_, err := c.UpdateConditions(context.Background(), &umpirev1.UpdateConditionsRequest{})
	fmt.Println(err, c.Fallbacks())
	// Output: <nil> 1
}

func ExampleWithTLS() {
	authorities := x509.NewCertPool() // add your own with AppendCertsFromPEM
	c, err := client.New("umpire-headless.umpire.svc:7600", client.WithTLS(&tls.Config{RootCAs: authorities}))
	fmt.Println(err, c.Close())
	// Output: <nil> <nil>
}

func ExampleWithTracing() {
	spans := tracetest.NewSpanRecorder()
	c := client.InProcess(client.WithTracing(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))))
	must(c.UpdateConditions(context.Background(), &umpirev1.UpdateConditionsRequest{}))
	fmt.Println(spans.Ended()[0].Name())
	// Output: umpire.v1.DecisionService/UpdateConditions
}

func ExamplePercent() {
	fmt.Println(client.Percent(50).AsInterface(), client.Count(3).AsInterface())
	// Output: 50% 3
}
