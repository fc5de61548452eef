package kube

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// Source returns a source of the displaced owners of one kind, for one
// controller's WatchesRawSource. If the scheme lacks the kind, it fails to start.
func (a *Adapter) Source(kind ctrlclient.Object) source.Source {
	gvk, err := a.types.GroupVersionKindFor(kind)
	s := &requeueSource{err: err, seen: map[reconcile.Request]bool{}}
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.sources[gvk.GroupKind()] = append(a.sources[gvk.GroupKind()], s)
	}
	return s
}

// Requeue has each owner reconciled by the controllers that watch a [Adapter.Source]
// of its kind, if there are any. It never blocks. Call it after the object is
// written, or the owner may look too early and find that it still holds it.
func (a *Adapter) Requeue(owners ...Owner) {
	for _, owner := range owners {
		a.mu.Lock()
		sources := slices.Clone(a.sources[owner.groupKind()])
		a.mu.Unlock()
		for _, s := range sources {
			s.add(reconcile.Request{NamespacedName: types.NamespacedName{Namespace: owner.Namespace, Name: owner.Name}})
		}
	}
}

// requeueSource adds straight to its controller's queue, and keeps what arrives before that starts.
type requeueSource struct {
	err error

	mu      sync.Mutex
	queue   workqueue.TypedRateLimitingInterface[reconcile.Request]
	pending []reconcile.Request
	seen    map[reconcile.Request]bool
}

func (s *requeueSource) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	if s.err != nil {
		return s.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range s.pending {
		queue.Add(request)
	}
	s.queue, s.pending, s.seen = queue, nil, nil
	return nil
}

func (s *requeueSource) add(request reconcile.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue != nil {
		s.queue.Add(request)
	} else if !s.seen[request] {
		s.pending, s.seen[request] = append(s.pending, request), true
	}
}

// String names the source in the controller's log, which would otherwise read its fields unlocked.
func (s *requeueSource) String() string { return "displaced owners" }
