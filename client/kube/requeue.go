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
// controller's WatchesRawSource. If the scheme does not know the kind, the source fails to start.
func (a *Adapter) Source(kind ctrlclient.Object) source.Source {
	gvk, err := a.types.GroupVersionKindFor(kind)
	s := &requeueSource{err: err, isPending: map[reconcile.Request]bool{}}
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.sources[gvk.GroupKind()] = append(a.sources[gvk.GroupKind()], s)
	}
	return s
}

// Requeue adds each owner to the queue of every controller that watches a [Adapter.Source]
// of its kind. It never blocks. Call it after the object is written. Otherwise the owner
// may be reconciled too early, and find that it still owns the object.
func (a *Adapter) Requeue(owners ...Owner) {
	for _, owner := range owners {
		a.mu.Lock()
		sources := slices.Clone(a.sources[owner.groupKind()])
		a.mu.Unlock()
		name := types.NamespacedName{Namespace: owner.Namespace, Name: owner.Name}
		for _, s := range sources {
			s.add(reconcile.Request{NamespacedName: name})
		}
	}
}

type requestQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// requeueSource adds requests to its controller's queue. Until the controller starts, it keeps them in pending.
type requeueSource struct {
	err error

	mu        sync.Mutex
	queue     requestQueue
	pending   []reconcile.Request
	isPending map[reconcile.Request]bool
}

func (s *requeueSource) Start(_ context.Context, queue requestQueue) error {
	if s.err != nil {
		return s.err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range s.pending {
		queue.Add(request)
	}
	s.queue = queue
	s.pending = nil
	s.isPending = nil
	return nil
}

func (s *requeueSource) add(request reconcile.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue != nil {
		s.queue.Add(request)
	} else if !s.isPending[request] {
		s.pending = append(s.pending, request)
		s.isPending[request] = true
	}
}

// String names the source in the controller's log. Without it, the logger reads the fields without the lock.
func (s *requeueSource) String() string { return "displaced owners" }
