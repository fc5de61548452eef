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
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	subjectPrefix = "simulated/"
	// cycleSteps is the number of steps after which the events repeat, with another cluster failing.
	cycleSteps = 60
	// warmUpSteps run without waiting, so that the dashboard has history to show at once.
	warmUpSteps  = cycleSteps + 10
	stepInterval = time.Second
)

// fleet is the state of the simulation. One goroutine runs it, so every run makes the same calls.
type fleet struct {
	step      int
	random    *rand.Rand
	clusters  []*cluster
	workloads []*workload
	// running has the replicas of each workload that shares room, by cluster.
	running map[string]map[string]int32
	// These are what the controllers have written back to their objects.
	webSpec, secretSpec umpirev1.FederatedSpec
	holder              *umpirev1.Holder
}

// controller is one caller, and what it does in each step.
type controller struct {
	name string
	act  func(context.Context, *client.Client) error
}

// Run drives the fleet against the gRPC server at address until ctx ends.
func Run(ctx context.Context, address string) error {
	f := &fleet{
		random: rand.New(rand.NewPCG(7, 600)), clusters: newClusters(), workloads: newWorkloads(),
		running: map[string]map[string]int32{},
	}
	controllers := []controller{
		{"simulated-health-monitor", f.probeClusters},
		{"simulated-remedy-controller", f.applyRemedies},
		{"simulated-scheduler", f.schedule},
		{"simulated-fleet-scheduler", f.scheduleTogether},
		{"simulated-federation", f.federate},
		{"simulated-addon-manager", f.claimConfigMap},
		{"simulated-deploy-script", f.sendInvalidRequest},
	}
	clients := make([]*client.Client, len(controllers))
	for i, c := range controllers {
		umpire, err := client.New(address, client.WithDialOptions(grpc.WithUserAgent(c.name)))
		if err != nil {
			return err
		}
		defer umpire.Close()
		clients[i] = umpire
	}
	ticker := time.NewTicker(stepInterval)
	defer ticker.Stop()
	for ; ctx.Err() == nil; f.step++ {
		for i, c := range controllers {
			if err := c.act(ctx, clients[i]); isFatal(err) && ctx.Err() == nil {
				return fmt.Errorf("%s got no answer from %s: %w", c.name, address, err)
			}
		}
		if f.step >= warmUpSteps {
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
	}
	return nil
}

// isFatal is false for the errors that a controller expects: a refusal or a timeout.
func isFatal(err error) bool {
	if err == nil {
		return false
	}
	switch refusal.From(err).Code {
	case codes.InvalidArgument, codes.FailedPrecondition, codes.ResourceExhausted, codes.DeadlineExceeded:
		return false
	}
	return true
}

// phase is the position of the step in its cycle.
func (f *fleet) phase() int { return f.step % cycleSteps }
