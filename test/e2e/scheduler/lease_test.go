//go:build e2e

package scheduler_test

import (
	"context"
	"slices"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/testkit"
)

// The chart's role allows one lease, so the steps are one test. They keep the default duration,
// because a busy machine can lose a short lease.
func TestOnlyTheHolderOfTheLeaseWrites(t *testing.T) {
	f := parallelFleet(t, counts{"east": 10, "west": 10})
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: leaseNamespace, Name: "umpire-scheduler"}}
	t.Cleanup(func() { testkit.Must(t, hub.Delete(context.Background(), lease)) })
	const elect = "--leader-elect=true"
	b, first := f.takeOver(web(counts{"east": 4}, byRoom("east"), ""), elect)
	second := f.start(elect)
	b.patchSpec(fields{"placement": byRoom("west")})
	both := counts{"east": 4, "west": 4}
	b.holds(both)
	if slices.ContainsFunc(second.allWrites(), write.isBinding) {
		t.Errorf("without the lease it sent %v", second.allWrites())
	}

	// A leader that cannot renew the lease exits, and the next finishes its move.
	first.setHook(func(w write) *metav1.Status {
		if w.isLease() {
			return unavailable()
		}
		return nil
	})
	first.awaitFailure()
	b.report(both)
	b.await(counts{"west": 4}, success)
	f.sync()

	// A leader whose lease is taken writes nothing in the seconds until it exits.
	taken := fields{"spec": fields{"holderIdentity": "another", "leaseDurationSeconds": 3600}}
	testkit.Must(t, hub.Patch(t.Context(), lease, f.mergePatch(taken)))
	reads := second.leaseReads.Load()
	testkit.Eventually(t, "it has seen the other holder", func() bool {
		return second.leaseReads.Load() >= reads+2 || second.hasExited()
	})
	b.patchSpec(fields{"replicas": 6})
	second.awaitFailure()
	b.wentThrough(counts{"east": 4}, both, counts{"west": 4})

	// A leader that is told to stop releases the lease.
	testkit.Must(t, hub.Delete(t.Context(), lease))
	third := f.start(elect)
	b.await(counts{"west": 6}, success)
	third.stop()
	testkit.Must(t, hub.Get(t.Context(), client.ObjectKeyFromObject(lease), lease))
	if holder := lease.Spec.HolderIdentity; holder != nil && *holder != "" {
		t.Error("after SIGTERM, the lease is held by", *holder)
	}
}

// awaitFailure requires an exit with an error, so that the process is restarted.
func (p *process) awaitFailure() {
	p.Helper()
	testkit.Eventually(p, "the scheduler exits", p.hasExited)
	if p.cmd.ProcessState.ExitCode() != 1 {
		p.Error("want the exit code 1, got", p.cmd.ProcessState)
	}
}
