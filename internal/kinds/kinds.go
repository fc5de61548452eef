// Package kinds is the table of the five decisions, for code that treats them alike.
package kinds

import (
	"context"
	"fmt"
	"path"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Request is what every decision's request has.
type Request interface {
	proto.Message
	GetSubject() string
	GetExplain() bool
}

// Reply is what every decision's reply has.
type Reply interface {
	proto.Message
	GetWarnings() []*umpirev1.Note
	GetExplanation() []*umpirev1.Note
}

// Kind is one decision.
type Kind struct {
	// Name is its command, and its label in metrics and history.
	Name string
	// Method is its full gRPC name.
	Method string
	// Route is its REST path.
	Route      string
	NewRequest func() Request
	NewReply   func() Reply
	Decide     func(context.Context, umpirev1.DecisionServiceServer, Request) (Reply, error)
}

// RPC is the decision's bare method name.
func (k *Kind) RPC() string { return path.Base(k.Method) }

// The decisions.
var (
	Ownership  = define("ownership", umpirev1.DecisionService_ResolveOwnership_FullMethodName, "/v1/ownership:resolve", umpirev1.DecisionServiceServer.ResolveOwnership)
	Remedy     = define("remedy", umpirev1.DecisionService_CalculateRemedyActions_FullMethodName, "/v1/remedies:calculate", umpirev1.DecisionServiceServer.CalculateRemedyActions)
	Split      = define("split", umpirev1.DecisionService_SplitReplicas_FullMethodName, "/v1/replicas:split", umpirev1.DecisionServiceServer.SplitReplicas)
	Placement  = define("placement", umpirev1.DecisionService_MergePlacement_FullMethodName, "/v1/placement:merge", umpirev1.DecisionServiceServer.MergePlacement)
	Conditions = define("conditions", umpirev1.DecisionService_UpdateConditions_FullMethodName, "/v1/conditions:update", umpirev1.DecisionServiceServer.UpdateConditions)

	All = []*Kind{Ownership, Remedy, Split, Placement, Conditions}
)

// Find returns the decision with this name or bare method name, or nil.
func Find(name string) *Kind {
	for _, k := range All {
		if k.Name == name || k.RPC() == name {
			return k
		}
	}
	return nil
}

func define[In, Out any, Req interface {
	*In
	Request
}, Rep interface {
	*Out
	Reply
}](name, method, route string, call func(umpirev1.DecisionServiceServer, context.Context, Req) (Rep, error)) *Kind {
	return &Kind{
		Name: name, Method: method, Route: route,
		NewRequest: func() Request { return Req(new(In)) },
		NewReply:   func() Reply { return Rep(new(Out)) },
		Decide: func(ctx context.Context, server umpirev1.DecisionServiceServer, req Request) (Reply, error) {
			typed, ok := req.(Req)
			if !ok {
				return nil, fmt.Errorf("%T is not a %s request", req, name)
			}
			reply, err := call(server, ctx, typed)
			if err != nil {
				return nil, err
			}
			return reply, nil
		},
	}
}

// Changed reports whether a reply asks its caller to change anything.
func Changed(reply Reply) bool {
	switch r := reply.(type) {
	case *umpirev1.SplitReplicasResponse:
		return slices.ContainsFunc(r.GetTargets(), func(a *umpirev1.Assignment) bool { return a.GetDelta() != 0 })
	case *umpirev1.CalculateRemedyActionsResponse:
		return slices.ContainsFunc(r.GetClusters(), func(c *umpirev1.ClusterActions) bool { return len(c.GetAdded())+len(c.GetRemoved()) > 0 })
	case interface{ GetChanged() bool }:
		return r.GetChanged()
	}
	return false
}

// SetExplain turns a request's explanation on or off.
func SetExplain(req Request, on bool) {
	m := req.ProtoReflect()
	m.Set(m.Descriptor().Fields().ByName("explain"), protoreflect.ValueOfBool(on))
}
