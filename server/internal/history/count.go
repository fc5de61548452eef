package history

import (
	"cmp"
	"context"
	"time"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

const (
	defaultBuckets = 60
	maxBuckets     = 1000
)

// Count answers CountDecisions.
func (s *Service) Count(
	ctx context.Context, req *umpirev1.CountDecisionsRequest,
) (*umpirev1.CountDecisionsResponse, error) {
	var bad refusal.Fields
	filter := historyfilter.FromRequest(req, &bad)
	filter.Until = cmp.Or(filter.Until, time.Now().UTC())
	filter.Since = cmp.Or(filter.Since, filter.Until.Add(-time.Hour))
	span := filter.Until.Sub(filter.Since)
	step := cmp.Or(req.GetStep().AsDuration(), (span-1)/defaultBuckets+1) // rounded up
	if span <= 0 {
		bad.Addf(fieldpath.New("since"), "must be before until, which defaults to the current time")
	} else if step <= 0 || store.BucketCount(filter, step) > maxBuckets {
		bad.Addf(fieldpath.New("step"), "must be above 0, and make at most %d buckets", maxBuckets)
	}
	db, err := s.storeFor(ctx, req, &bad)
	if err != nil {
		return nil, err
	}

	counts, err := db.Count(ctx, filter, step)
	if err != nil {
		return nil, s.storeError(ctx, err)
	}
	counts.Start, err = db.Start(ctx)
	if err != nil {
		return nil, s.storeError(ctx, err)
	}
	counts.Dropped = s.Recorder.storeQueue.Dropped.Load()
	counts.Unwritten = s.Recorder.storeQueue.unwritten()
	counts.ChangesOnly = s.Recorder.options.ChangesOnly
	return counts, nil
}
