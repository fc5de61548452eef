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
	clusters, err = fleet.Start()
	exitOnError(err)
	status := m.Run()
	exitOnError(clusters.Stop())
	os.Exit(status)
}

func exitOnError(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// controller runs the example with a real umpire server, and counts its requests to the API servers.
type controller struct {
	*testing.T
	// writes counts every attempt to write, even one that changes nothing.
	writes atomic.Int64
	// invalid counts the requests that an API server refused as invalid.
	invalid atomic.Int64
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
			if err != nil {
				return nil, err
			}
			if reply.StatusCode == http.StatusUnprocessableEntity || reply.StatusCode == http.StatusBadRequest {
				c.invalid.Add(1)
			}
			return reply, nil
		})
	}
	hub := rest.CopyConfig(clusters.Hub.Config)
	hub.Wrap(count)
	members := clusters.Members()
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

var touches int

// touch changes an annotation that means nothing, so that the Spread is reconciled. It waits for a reconcile to end.
func (c *controller) touch(name string) {
	c.Helper()
	finished := func() float64 { return c.metric("controller_runtime_reconcile_total", "spread") }
	before := finished()
	touches++
	s := &spread.Spread{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"touch": "%d"}}}`, touches)
	testkit.Must(c, clusters.Hub.Patch(c.Context(), s, ctrlclient.RawPatch("application/merge-patch+json", patch)))
	testkit.Eventually(c, name+" is reconciled", func() bool {
		return finished() > before && c.metric("controller_runtime_active_workers", "spread") == 0
	})
}

// checkIdle requires 10 reconciles of each Spread with no write and no error. The
// first rounds are not counted: a cache that lags may cause one last write.
func (c *controller) checkIdle(spreads ...string) {
	c.Helper()
	rounds := func(n int) {
		for range n {
			for _, name := range spreads {
				c.touch(name)
			}
		}
	}
	failures := func() float64 { return c.metric("controller_runtime_reconcile_errors_total", "spread") }
	rounds(3)
	writesBefore := c.writes.Load()
	failuresBefore := failures()
	if writesBefore == 0 {
		c.Fatal("no write was ever counted")
	}
	rounds(10)
	writes := c.writes.Load() - writesBefore
	errs := failures() - failuresBefore
	if writes != 0 || errs != 0 {
		c.Fatalf("%d writes and %v errors in %d idle reconciles", writes, errs, 10*len(spreads))
	}
}

// remove deletes Spreads, and waits until nothing is left of their Deployment.
func (c *controller) remove(spreads ...*spread.Spread) {
	c.Helper()
	want := "east none, west none"
	var names []string
	for _, s := range spreads {
		testkit.Must(c, clusters.Hub.Delete(c.Context(), s))
		want += "; " + s.Name + " gone"
		names = append(names, s.Name)
	}
	c.await(spreads[0].Spec.Deployment, want, names...)
}
