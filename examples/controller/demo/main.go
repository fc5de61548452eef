// The demo command starts a hub and two members, runs the example controller on
// them, and shows scaling, a remedy and a takeover.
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
	// SIGPIPE must also stop the demo cleanly. Otherwise its API servers keep running.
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
	err = runSteps(ctx, f)
	cancel()
	return errors.Join(err, <-stopped)
}

// step is one change, and the state that it must lead to.
type step struct {
	title string
	do    func() error
	// spreads are the Spreads to describe.
	spreads []string
	want    string
}

func runSteps(ctx context.Context, f *fleet.Fleet) error {
	base := fleet.NewSpread("base", "web", "web:1", 100, 4)
	base.Spec.DrainAfter.Duration = 2 * time.Second
	base.Spec.Members[1].Patches = []kube.Patch{
		{Path: "/spec/template/spec/containers/0/image", Value: []byte(`"mirror/web:1"`)},
	}
	hotfix := fleet.NewSpread("hotfix", "web", "web:2", 50, 6)

	for _, step := range []step{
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
		{"A takeover: hotfix has tier 50, so it wins over base, which has tier 100.",
			func() error { return f.Hub.Create(ctx, hotfix) },
			[]string{"base", "hotfix"}, "east 3 x web:2, west 3 x web:2; base Yielded; hotfix Delivered"},
		{"The hotfix is deleted, and base takes the Deployment back.",
			func() error { return f.Hub.Delete(ctx, hotfix) },
			[]string{"base", "hotfix"}, "east 5 x web:1, west 5 x mirror/web:1; base Delivered; hotfix gone"},
	} {
		fmt.Printf("\n%s\n", step.title)
		if err := step.do(); err != nil {
			return err
		}
		var seen string
		isDone := func(ctx context.Context) (done bool, err error) {
			seen, err = f.Describe(ctx, "web", step.spreads...)
			return seen == step.want, err
		}
		if err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, isDone); err != nil {
			return fmt.Errorf("waiting for %q, last saw %q: %w", step.want, seen, err)
		}
		fmt.Println("  " + seen)
	}
	return nil
}
