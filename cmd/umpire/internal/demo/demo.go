// Package demo simulates a small fleet whose controllers call a real server, and act on its answers.
package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/refusal"
)

const (
	// prefix starts every subject.
	prefix = "simulated/"
	// cycle is the steps after which the story starts again, with another cluster failing.
	cycle = 60
	// opening is the steps that run at once, so that there is something to look at.
	opening = cycle + 10
	pace    = time.Second
)

// fleet is the simulated world. One goroutine steps it, so every run makes the same calls.
type fleet struct {
	step      int
	random    *rand.Rand
	clusters  []*cluster
	workloads []*workload
	objects
}

// controller is one caller, and what it does in each step.
type controller struct {
	name string
	act  func(context.Context, *client.Client) error
}

// Run drives the fleet against the gRPC server at address until ctx ends.
func Run(ctx context.Context, address string) error {
	f := &fleet{random: rand.New(rand.NewPCG(7, 600)), clusters: newClusters(), workloads: newWorkloads()}
	controllers := []controller{
		{"simulated-health-monitor", f.probe},
		{"simulated-remedy-controller", f.remedy},
		{"simulated-scheduler", f.schedule},
		{"simulated-federation", f.federate},
		{"simulated-addon-manager", f.claim},
		{"simulated-deploy-script", f.blunder},
	}
	clients := make([]*client.Client, len(controllers))
	for i, c := range controllers {
		var err error
		if clients[i], err = client.New(address, client.WithDialOptions(grpc.WithUserAgent(c.name))); err != nil {
			return err
		}
		defer clients[i].Close()
	}
	ticker := time.NewTicker(pace)
	defer ticker.Stop()
	for ; ; f.step++ {
		for i, c := range controllers {
			if err := c.act(ctx, clients[i]); fatal(err) && ctx.Err() == nil {
				return fmt.Errorf("%s got no answer from %s: %w", c.name, address, err)
			}
		}
		if f.step >= opening {
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
		select {
		case <-ctx.Done():
			return nil
		default:
		}
	}
}

// fatal is false for what a controller takes in its stride: a refusal, or a slow answer.
func fatal(err error) bool {
	if err == nil {
		return false
	}
	switch refusal.From(err).Code {
	case codes.InvalidArgument, codes.FailedPrecondition, codes.ResourceExhausted, codes.DeadlineExceeded:
		return false
	}
	return true
}

// phase is how far the story has come.
func (f *fleet) phase() int { return f.step % cycle }
