// The demo command starts a hub and two members, runs the example controller on
// them, and narrates scaling, a remedy and a takeover.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/client/kube"
	"github.com/umpire/umpire/examples/controller/fleet"
	"github.com/umpire/umpire/examples/controller/spread"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	log.SetLogger(logr.Discard())
	// A closed pipe ends the demo too, or its API servers would outlive it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	defer stop()
	fmt.Println("Starting a hub and the members east and west.")
	f, err := fleet.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Stop()) }()

	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() {
		defer cancel()
		stopped <- spread.Run(ctx, client.InProcess(), f.Hub.Config, f.Members())
	}()
	err = narrate(ctx, f)
	cancel()
	return errors.Join(err, <-stopped)
}

func narrate(ctx context.Context, f *fleet.Fleet) error {
	base := fleet.NewSpread("base", "web", "web:1", 100, 4)
	base.Spec.DrainAfter.Duration = 2 * time.Second
	base.Spec.Members[1].Patches = []kube.Patch{{Path: "/spec/template/spec/containers/0/image", Value: []byte(`"mirror/web:1"`)}}
	hotfix := fleet.NewSpread("hotfix", "web", "web:2", 50, 6)

	for _, step := range []struct {
		story   string
		do      func() error
		spreads []string
		want    string
	}{
		{"The Spread base asks for 4 replicas, and overrides the image on west.",
			func() error { return f.Hub.Create(ctx, base) },
			[]string{"base"}, "east 2 x web:1, west 2 x mirror/web:1; base Delivered"},
		{"Scaling: base asks for 10.",
			func() error { return f.Scale(ctx, base, 10) },
			[]string{"base"}, "east 5 x web:1, west 5 x mirror/web:1; base Delivered"},
		{"A remedy: east is unhealthy, and after 2 seconds it is drained.",
			func() error { return f.SetHealthy(ctx, "east", metav1.ConditionFalse) },
			[]string{"base"}, "east 0 x web:1, west 10 x mirror/web:1; base Delivered"},
		{"East recovers.",
			func() error { return f.SetHealthy(ctx, "east", metav1.ConditionTrue) },
			[]string{"base"}, "east 5 x web:1, west 5 x mirror/web:1; base Delivered"},
		{"A takeover: hotfix, at tier 50, beats base, at tier 100.",
			func() error { return f.Hub.Create(ctx, hotfix) },
			[]string{"base", "hotfix"}, "east 3 x web:2, west 3 x web:2; base Yielded; hotfix Delivered"},
		{"The hotfix is deleted, and base takes the Deployment back.",
			func() error { return f.Hub.Delete(ctx, hotfix) },
			[]string{"base", "hotfix"}, "east 5 x web:1, west 5 x mirror/web:1; base Delivered; hotfix gone"},
	} {
		fmt.Printf("\n%s\n", step.story)
		if err := step.do(); err != nil {
			return err
		}
		var seen string
		err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (settled bool, err error) {
			seen, err = f.Describe(ctx, "web", step.spreads...)
			return seen == step.want, err
		})
		if err != nil {
			return fmt.Errorf("waiting for %q, last saw %q: %w", step.want, seen, err)
		}
		fmt.Println("  " + seen)
	}
	return nil
}
