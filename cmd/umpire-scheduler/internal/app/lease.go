package app

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// lease is a lock that knows whether it is held right now. Leader election alone says so too late: it goes on trying
// for a while after it has seen another holder, or after the process was paused.
type lease struct {
	resourcelock.Interface
	// validFor is how long after a renewal no other process can take the lease, less a margin.
	validFor time.Duration
	// renewedAt is nil while the lease is not ours.
	renewedAt atomic.Pointer[time.Time]
}

func newLease(config *rest.Config, namespace, name string, validFor time.Duration) (*lease, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	holder := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, namespace, name, holder, config, validFor)
	return &lease{Interface: lock, validFor: validFor}, err
}

func (l *lease) isHeld() bool {
	at := l.renewedAt.Load()
	return at != nil && time.Since(*at) < l.validFor
}

func (l *lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	if err == nil && record.HolderIdentity != l.Identity() {
		l.renewedAt.Store(nil)
	}
	return record, raw, err
}

func (l *lease) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.store(ctx, record, l.Interface.Create)
}

func (l *lease) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.store(ctx, record, l.Interface.Update)
}

func (l *lease) store(
	ctx context.Context, record resourcelock.LeaderElectionRecord,
	send func(context.Context, resourcelock.LeaderElectionRecord) error,
) error {
	if record.HolderIdentity != l.Identity() {
		l.renewedAt.Store(nil) // it is being released
		return send(ctx, record)
	}
	start := time.Now()
	err := send(ctx, record)
	if err == nil {
		l.renewedAt.Store(&start)
	}
	return err
}
