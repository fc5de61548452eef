package history

import (
	"context"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// pageBytes keeps a page within the 4 MiB that gRPC clients accept by default.
const pageBytes = 1 << 20

// List answers ListDecisions.
func (s *Service) List(
	ctx context.Context, req *umpirev1.ListDecisionsRequest,
) (*umpirev1.ListDecisionsResponse, error) {
	var bad refusal.Fields
	filter := historyfilter.FromRequest(req, &bad)
	page := store.Page{Records: readPageSize(req.GetPageSize(), defaultPageSize, &bad), Bytes: pageBytes}
	if token := req.GetPageToken(); token != "" {
		var ok bool
		page.Before, ok = parsePageToken(token, filter)
		if !ok {
			bad.Addf(fieldpath.New("pageToken"), badPageToken)
		}
	}
	db, err := s.storeFor(ctx, req, &bad)
	if err != nil {
		return nil, err
	}

	records, more, err := db.List(ctx, filter, page)
	if err != nil {
		return nil, s.storeError(ctx, err)
	}
	reply := &umpirev1.ListDecisionsResponse{}
	for _, r := range records {
		reply.Decisions = append(reply.Decisions, toJSONSafeDecision(r))
	}
	if more {
		reply.NextPageToken = pageToken(records[len(records)-1].ID, filter)
		return reply, nil
	}
	reply.Start, err = db.Start(ctx)
	if err != nil {
		return nil, s.storeError(ctx, err)
	}
	return reply, nil
}
