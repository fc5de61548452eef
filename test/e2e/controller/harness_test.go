//go:build e2e

// Package controller_test runs the example controller on three real API servers.
package controller_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/examples/controller/fleet"
	"github.com/umpire/umpire/examples/controller/spread"
	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server"
)

var clusters *fleet.Fleet

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	var err error
	status := 1
	if clusters, err = fleet.Start(); err == nil {
		status = m.Run()
		err = clusters.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

// controller is the example, deciding through a real server, with its requests counted.
type controller struct {
	*testing.T
	// writes counts attempts, so that one that changes nothing counts too.
	writes, invalid atomic.Int64
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func start(t *testing.T) *controller {
	c := &controller{T: t}
	count := func(next http.RoundTripper) http.RoundTripper {
		return transport(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodGet {
				c.writes.Add(1)
			}
			reply, err := next.RoundTrip(r)
			if err == nil && (reply.StatusCode == http.StatusUnprocessableEntity || reply.StatusCode == http.StatusBadRequest) {
				c.invalid.Add(1)
			}
			return reply, err
		})
	}
	hub, members := rest.CopyConfig(clusters.Hub.Config), clusters.Members()
	hub.Wrap(count)
	for _, config := range members {
		config.Wrap(count)
	}
	umpire, err := client.New(testkit.Start(t, server.Config{}).GRPCAddr())
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- spread.Run(ctx, umpire, hub, members) }()
	t.Cleanup(func() {
		cancel()
		testkit.Must(t, <-stopped)
		testkit.Must(t, umpire.Close())
		if n := c.invalid.Load(); n > 0 {
			t.Errorf("the API servers refused %d requests as invalid", n)
		}
	})
	return c
}

func (c *controller) create(s *spread.Spread) *spread.Spread {
	c.Helper()
	testkit.Must(c, clusters.Hub.Create(c.Context(), s))
	return s
}

func (c *controller) await(deployment, want string, spreads ...string) {
	c.Helper()
	last := ""
	testkit.Eventually(c, want, func() bool {
		seen, err := clusters.Describe(c.Context(), deployment, spreads...)
		testkit.Must(c, err)
		if seen != last {
			c.Log(seen)
			last = seen
		}
		return seen == want
	})
}

// metric sums a counter or a gauge of controller-runtime, over the series with a label value.
func (c *controller) metric(name, label string) (sum float64) {
	families, err := metrics.Registry.Gather()
	testkit.Must(c, err)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			for _, pair := range series.GetLabel() {
				if family.GetName() == name && pair.GetValue() == label {
					sum += series.GetCounter().GetValue() + series.GetGauge().GetValue()
				}
			}
		}
	}
	return sum
}

var pokes int

// poke has a Spread reconciled, with an annotation that means nothing, and waits for a reconcile to end.
func (c *controller) poke(name string) {
	c.Helper()
	finished := func() float64 { return c.metric("controller_runtime_reconcile_total", "spread") }
	before := finished()
	pokes++
	s := &spread.Spread{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"poke": "%d"}}}`, pokes)
	testkit.Must(c, clusters.Hub.Patch(c.Context(), s, ctrlclient.RawPatch("application/merge-patch+json", patch)))
	testkit.Eventually(c, name+" is reconciled", func() bool {
		return finished() > before && c.metric("controller_runtime_active_workers", "spread") == 0
	})
}

// idle requires 10 reconciles of each Spread with no write and no error. The
// first rounds are not counted: a cache that lags may cause one last write.
func (c *controller) idle(spreads ...string) {
	c.Helper()
	rounds := func(n int) {
		for range n {
			for _, name := range spreads {
				c.poke(name)
			}
		}
	}
	failures := func() float64 { return c.metric("controller_runtime_reconcile_errors_total", "spread") }
	rounds(3)
	writes, failed := c.writes.Load(), failures()
	if writes == 0 {
		c.Fatal("no write was ever counted")
	}
	rounds(10)
	if n, errs := c.writes.Load()-writes, failures()-failed; n != 0 || errs != 0 {
		c.Fatalf("%d writes and %v errors in %d idle reconciles", n, errs, 10*len(spreads))
	}
}

// remove deletes Spreads, and waits until nothing is left of their Deployment.
func (c *controller) remove(spreads ...*spread.Spread) {
	c.Helper()
	want, names := "east none, west none", []string(nil)
	for _, s := range spreads {
		testkit.Must(c, clusters.Hub.Delete(c.Context(), s))
		want, names = want+"; "+s.Name+" gone", append(names, s.Name)
	}
	c.await(spreads[0].Spec.Deployment, want, names...)
}
