package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/cmd/umpire-scheduler/internal/controller"
	"github.com/umpire/umpire/cmd/umpire-scheduler/internal/hub"
	"github.com/umpire/umpire/internal/version"
)

// requestsPerSecond is for each kind. It allows the two patches of 5,000 bindings in 20 s.
const requestsPerSecond = 500

func (o *options) run(ctx context.Context, log *zap.Logger) error {
	config := controller.Config{
		Name: o.name, Options: o.scheduling, Shadow: o.shadow, MayWrite: func() bool { return !o.shadow },
		Log: log, Metrics: controller.NewMetrics(metrics.Registry),
	}
	if o.shadow {
		config.Name = hub.DefaultScheduler
	}
	decider, err := o.server.newClient(func(f client.Fallback) {
		config.Metrics.Fallbacks.Inc()
		log.Warn("no server answers, so the decision is made in process", zap.Error(f.Cause))
	})
	if err != nil {
		return err
	}
	defer decider.Close()
	config.Options.Ask = o.server.ask(decider)

	access, err := o.readKubeconfig()
	if err != nil {
		return err
	}
	if err := checkHub(ctx, access); err != nil {
		return err
	}
	settings := o.managerOptions()
	if settings.LeaderElection {
		lock, err := newLease(access, o.leaseNamespace, o.leaseName(), *settings.RenewDeadline)
		if err != nil {
			return err
		}
		settings.LeaderElectionResourceLockInterface = lock
		config.MayWrite = lock.isHeld
	}
	m, err := manager.New(access, settings)
	if err != nil {
		return err
	}
	err = errors.Join(
		m.AddHealthzCheck("ping", healthz.Ping), m.AddReadyzCheck("caches", cachesSynced(m)), controller.Add(m, config))
	if err != nil {
		return err
	}
	log.Info("starting", zap.String("version", version.String()), zap.String("hub", access.Host),
		zap.String("schedulerName", config.Name), zap.Bool("shadow", o.shadow))
	return m.Start(ctx)
}

func (o *options) readKubeconfig() (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.kubeconfig
	overrides := &clientcmd.ConfigOverrides{CurrentContext: o.context}
	access, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no API server is configured; give Karmada's kubeconfig with --kubeconfig FILE")
	}
	if err != nil {
		return nil, fmt.Errorf("--kubeconfig: %w", err)
	}
	access.UserAgent = program + "/" + version.String()
	access.QPS, access.Burst = requestsPerSecond, requestsPerSecond
	return access, nil
}

func (o *options) managerOptions() manager.Options {
	const off = "0"
	return manager.Options{
		Scheme:                 hub.NewScheme(),
		MapperProvider:         func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return hub.NewMapper(), nil },
		Cache:                  cache.Options{NewInformer: newCurrentInformer},
		Metrics:                metricsserver.Options{BindAddress: cmp.Or(o.metricsAddr, off)},
		HealthProbeBindAddress: cmp.Or(o.healthAddr, off),

		LeaderElection:                o.leaderElect && !o.shadow,
		LeaderElectionID:              o.leaseName(),
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 &o.leaseDuration,
		// These are the proportions of Kubernetes' own 15 s, 10 s and 2 s.
		RenewDeadline: new(o.leaseDuration * 2 / 3),
		RetryPeriod:   new(o.leaseDuration * 2 / 15),
	}
}

// checkHub lists each kind once. Without that, a wrong kubeconfig or role would only show as watches that never sync.
func checkHub(ctx context.Context, access *rest.Config) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	c, err := ctrlclient.New(access, ctrlclient.Options{Scheme: hub.NewScheme(), Mapper: hub.NewMapper()})
	if err != nil {
		return fmt.Errorf("--kubeconfig: %w", err)
	}
	for _, kind := range hub.Kinds() {
		err := c.List(ctx, kind.List, ctrlclient.Limit(1))
		switch {
		case apierrors.IsNotFound(err):
			return fmt.Errorf("%s does not serve %s (%s); --kubeconfig must name Karmada's API server, not its host cluster",
				access.Host, kind.Kind, kind.GroupVersion())
		case err != nil:
			return fmt.Errorf("cannot list the kind %s at %s: %w", kind.Kind, access.Host, err)
		}
	}
	return nil
}

// cachesSynced also passes while the process waits for the lease, because it starts no watch until then.
func cachesSynced(m manager.Manager) healthz.Checker {
	return func(r *http.Request) error {
		ctx, cancel := context.WithTimeout(r.Context(), 200*time.Millisecond)
		defer cancel()
		if !m.GetCache().WaitForCacheSync(ctx) {
			return errors.New("the caches have not synced")
		}
		return nil
	}
}
