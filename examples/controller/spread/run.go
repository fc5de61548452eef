package spread

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
)

// Run runs the controller until the context ends.
func Run(ctx context.Context, umpire *client.Client, hub *rest.Config, members map[string]*rest.Config) error {
	mgr, err := manager.New(hub, manager.Options{
		Scheme:     Scheme(),
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)}, // so that Run can be called again
	})
	if err != nil {
		return err
	}
	r := &reconciler{
		umpire:  kube.New(umpire, mgr.GetClient()),
		hub:     mgr.GetClient(),
		members: map[string]ctrlclient.Client{},
	}
	itsSpreads := enqueue(r.spreadsOf)
	allSpreads := enqueue(func(ctx context.Context, _ ctrlclient.Object) ([]Spread, error) {
		var spreads list[Spread]
		err := r.hub.List(ctx, &spreads)
		return spreads.Items, err
	})
	b := builder.ControllerManagedBy(mgr).For(&Spread{}).
		WatchesRawSource(r.umpire.Source(&Spread{})).
		Watches(NewBundle("", ""), itsSpreads).
		Watches(&Member{}, allSpreads)
	for name, memberConfig := range members {
		member, err := cluster.New(memberConfig)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := mgr.Add(member); err != nil {
			return err
		}
		r.members[name] = member.GetClient()
		b = b.WatchesRawSource(source.Kind[ctrlclient.Object](member.GetCache(), &appsv1.Deployment{}, itsSpreads))
	}
	if err := b.Complete(reconcile.AsReconciler[*Spread](r.hub, r)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// enqueue returns a handler that reconciles the Spreads that find returns for a changed object.
func enqueue(find func(context.Context, ctrlclient.Object) ([]Spread, error)) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object ctrlclient.Object) []reconcile.Request {
		spreads, err := find(ctx, object)
		if err != nil {
			log.FromContext(ctx).Error(err, "Cannot list the Spreads")
		}
		var requests []reconcile.Request
		for _, s := range spreads {
			requests = append(requests, reconcile.Request{NamespacedName: ctrlclient.ObjectKeyFromObject(&s)})
		}
		return requests
	})
}
