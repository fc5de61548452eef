package history

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

const (
	pollInterval = 200 * time.Millisecond
	// heartbeatInterval keeps proxies from closing a watch that has nothing to send.
	heartbeatInterval = 20 * time.Second
)

// Watch answers WatchDecisions until ctx ends. It polls the store, so it sees the records of
// every replica that shares the store, and a slow reader delays nobody else.
func (s *Service) Watch(
	ctx context.Context, req *umpirev1.WatchDecisionsRequest, send func(proto.Message) error,
) error {
	var bad refusal.Fields
	filter := historyfilter.FromRequest(req, &bad)
	db, err := s.storeFor(ctx, req, &bad)
	if err != nil {
		return err
	}
	var cursor string
	var lastSent time.Time
	for ctx.Err() == nil {
		records, next, err := db.Tail(ctx, filter, cursor, store.Page{Records: maxPageSize, Bytes: pageBytes})
		if err != nil {
			return s.storeError(ctx, err)
		}
		cursor = next
		// The first heartbeat tells the caller that the watch has started.
		if time.Since(lastSent) > heartbeatInterval {
			if err := send(&umpirev1.WatchDecisionsResponse{}); err != nil {
				return err
			}
			lastSent = time.Now()
		}
		for _, r := range records {
			if err := send(&umpirev1.WatchDecisionsResponse{Decision: toJSONSafeDecision(r)}); err != nil {
				return err
			}
			lastSent = time.Now()
		}
		if len(records) <= defaultPageSize { // after a larger page, more records are probably waiting
			sleep(ctx, pollInterval, nil)
		}
	}
	return ctx.Err()
}
