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
	// cycleSteps is the number of steps after which the events repeat, with another region lost.
	cycleSteps = 40
	// warmUpSteps run without waiting, so that the dashboard has history to show at once.
	warmUpSteps  = 2 * cycleSteps
	stepInterval = time.Second
)

// fleet is the state of the simulation. One goroutine runs it, so every run makes the same calls.
type fleet struct {
	step int
	// changedAt is the last step in which the conditions or the actions of a cluster changed.
	changedAt int
	random    *rand.Rand
	clusters  []*cluster
	workloads []*workload
	// running has the replicas of each workload that shares room, by cluster.
	running map[string]map[string]int32
	// These are what the controllers have written back to their objects.
	webSpec, secretSpec umpirev1.FederatedSpec
	holder              *umpirev1.Holder
	controllers         []*controller
}

// controller is one caller, and what it does in each step.
type controller struct {
	name   string
	act    func(context.Context, *client.Client) error
	umpire *client.Client
}

// Run drives the fleet against the gRPC server at address until ctx ends.
func Run(ctx context.Context, address string) error {
	f := newFleet()
	defer f.close()
	if err := f.connect(address); err != nil {
		return err
	}
	ticker := time.NewTicker(stepInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := f.advance(ctx); err != nil && ctx.Err() == nil {
			return fmt.Errorf("no answer from %s: %w", address, err)
		}
		if f.step > warmUpSteps {
			select {
			case <-ctx.Done():
			case <-ticker.C:
			}
		}
	}
	return nil
}

func newFleet() *fleet {
	f := &fleet{
		random: rand.New(rand.NewPCG(7, 600)), clusters: newClusters(), workloads: newWorkloads(),
		running: map[string]map[string]int32{},
	}
	// In this order, all of them learn of a lost region in the same step.
	f.controllers = []*controller{
		{name: "simulated-health-monitor", act: f.probeClusters},
		{name: "simulated-remedy-controller", act: f.applyRemedies},
		{name: "simulated-scheduler", act: f.schedule},
		{name: "simulated-fleet-scheduler", act: f.scheduleTogether},
		{name: "simulated-federation", act: f.federate},
		{name: "simulated-addon-manager", act: f.claimConfigMap},
		{name: "simulated-deploy-script", act: f.sendInvalidRequest},
	}
	return f
}

func (f *fleet) connect(address string) (err error) {
	for _, c := range f.controllers {
		c.umpire, err = client.New(address, client.WithDialOptions(grpc.WithUserAgent(c.name)))
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) close() {
	for _, c := range f.controllers {
		if c.umpire != nil {
			_ = c.umpire.Close() // every call has ended
		}
	}
}

// advance runs one step.
func (f *fleet) advance(ctx context.Context) error {
	for _, c := range f.controllers {
		if err := c.act(ctx, c.umpire); isFatal(err) {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	f.step++
	return nil
}

// isDue reports whether a controller with this period acts in this step. It also acts when a cluster changes.
func (f *fleet) isDue(period int) bool { return f.step%period == 0 || f.changedAt == f.step }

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
