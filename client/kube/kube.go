// Package kube makes umpire's decisions on the types that controller-runtime uses.
//
// It changes objects in memory and reports whether they changed. The caller writes
// them to the cluster. A call that returns an error does not change the object.
// A decision's warnings go to the context's logger. At verbosity 1, so does its explanation.
package kube

import (
	"context"
	"path"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/decision"
)

// Adapter asks umpire about Kubernetes objects. It is safe for concurrent use.
type Adapter struct {
	umpire *client.Client
	types  ctrlclient.Client

	mu      sync.Mutex
	sources map[schema.GroupKind][]*requeueSource
}

// New returns an Adapter. It uses only the scheme and the REST mapper of types,
// which is usually the manager's client, and never reads or writes an object through it.
func New(umpire *client.Client, types ctrlclient.Client) *Adapter {
	return &Adapter{umpire: umpire, types: types, sources: map[schema.GroupKind][]*requeueSource{}}
}

// Forget removes an object from the servers' current state: its split, its placement and the remedy actions that
// it asked for. Call it when the object is deleted. See [client.Client.ForgetSubject].
func (a *Adapter) Forget(ctx context.Context, object ctrlclient.Object) error {
	return a.umpire.ForgetSubject(ctx, a.subject(object))
}

// subject names an object in umpire's logs and records.
func (a *Adapter) subject(object ctrlclient.Object) string {
	// If the scheme does not know the kind, the name has no kind in it.
	kind, _ := a.types.GroupVersionKindFor(object)
	return path.Join(kind.Kind, object.GetNamespace(), object.GetName())
}

// ask makes a decision and logs its notes. It asks for an explanation only if the logger would print it.
func ask[Request decision.Request, Reply decision.Reply](
	ctx context.Context, decide func(context.Context, Request) (Reply, error), req Request,
) (Reply, error) {
	decision.SetExplain(req, log.FromContext(ctx).V(1).Enabled())
	reply, err := decide(ctx, req)
	logger := log.FromContext(ctx).WithName("umpire")
	for _, n := range reply.GetWarnings() {
		logger.Info("Warning", "code", n.GetCode(), "target", n.GetTarget(), "message", n.GetMessage())
	}
	for _, n := range reply.GetExplanation() {
		logger.V(1).Info("Explanation", "code", n.GetCode(), "target", n.GetTarget(), "message", n.GetMessage())
	}
	return reply, err
}
