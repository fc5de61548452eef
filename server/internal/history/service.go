package history

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/version"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

const (
	defaultPage, largestPage = 50, 1000
	// pageBytes keeps a page within the 4 MiB that gRPC clients accept by default.
	pageBytes    = 1 << 20
	mostBuckets  = 1000
	pollInterval = 200 * time.Millisecond
	// heartbeat keeps proxies from closing a quiet watch.
	heartbeat = 20 * time.Second
)

// Service answers HistoryService's calls.
type Service struct {
	Recorder *Recorder
	// Decider works out explanations.
	Decider umpirev1.DecisionServiceServer
}

// open checks a request, and lets queued records land, so that a caller finds the decision that it has just made.
func (s *Service) open(ctx context.Context, req proto.Message, bad *refusal.Fields) error {
	if s.Recorder.store == nil {
		return &refusal.Error{Code: codes.FailedPrecondition, Reason: "HISTORY_OFF", Message: "this server keeps no history; it was started with --history off"}
	}
	if err := cmp.Or(wire.Inspect(req, bounds), bad.Err()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	s.Recorder.stored.flush(ctx, false)
	return nil
}

// failure keeps the store's own words, which name its host and user, in the log.
func (s *Service) failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.Recorder.log.Warn("history cannot be read", zap.Error(err))
	return &refusal.Error{Code: codes.Unavailable, Reason: "HISTORY_UNAVAILABLE", Message: "the history store does not answer; decisions are not affected"}
}

// List answers ListDecisions.
func (s *Service) List(ctx context.Context, req *umpirev1.ListDecisionsRequest) (*umpirev1.ListDecisionsResponse, error) {
	var bad refusal.Fields
	filter := filterOf(req, &bad)
	page := store.Page{Records: min(cmp.Or(int(req.GetPageSize()), defaultPage), largestPage), Bytes: pageBytes}
	if page.Records < 0 {
		bad.Addf(fieldpath.New("pageSize"), "must not be negative")
	}
	if token := req.GetPageToken(); token != "" {
		var ok bool
		if page.Before, ok = parsePageToken(token, filter); !ok {
			bad.Addf(fieldpath.New("pageToken"), "is not a token that was given for these filters")
		}
	}
	if err := s.open(ctx, req, &bad); err != nil {
		return nil, err
	}
	records, more, err := s.Recorder.store.List(ctx, filter, page)
	if err != nil {
		return nil, s.failure(ctx, err)
	}
	reply := &umpirev1.ListDecisionsResponse{}
	for _, r := range records {
		reply.Decisions = append(reply.Decisions, present(r))
	}
	if more {
		reply.NextPageToken = pageToken(records[len(records)-1].ID, filter)
	}
	return reply, nil
}

// Get answers GetDecision.
func (s *Service) Get(ctx context.Context, req *umpirev1.GetDecisionRequest) (*umpirev1.GetDecisionResponse, error) {
	if err := s.open(ctx, req, &refusal.Fields{}); err != nil {
		return nil, err
	}
	record, err := (*store.Record)(nil), store.ErrNotFound
	if id, ok := store.ParseID(req.GetId()); ok {
		record, err = s.Recorder.store.Get(ctx, id)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil, &refusal.Error{Code: codes.NotFound, Reason: "NO_SUCH_DECISION",
			Message: "there is no decision " + prose.Quote(req.GetId()) + "; it may have expired or been dropped, or be in another replica's memory"}
	} else if err != nil {
		return nil, s.failure(ctx, err)
	}
	reply := &umpirev1.GetDecisionResponse{Decision: present(record)}
	return reply, s.explain(ctx, reply)
}

// explain decides the request again, asking why.
func (s *Service) explain(ctx context.Context, reply *umpirev1.GetDecisionResponse) error {
	obstacle := replay.Obstacle(reply.GetDecision())
	if obstacle == "" && reply.GetDecision().GetKind() == decision.Plan.Name {
		obstacle = "a plan is too much work to repeat on every read; run it again with explain"
	}
	if obstacle != "" {
		reply.Explanation = []*umpirev1.Note{notes.Newf("NOT_EXPLAINED", "", "It is not decided again: %s.", obstacle)}
		return nil
	}
	result, err := replay.Again(ctx, reply.GetDecision(), func(ctx context.Context, kind string, req proto.Message) (proto.Message, error) {
		if typed, ok := req.(decision.Request); ok {
			decision.SetExplain(typed, true)
		}
		return replay.Decisions(s.Decider)(ctx, kind, req)
	})
	if err != nil {
		return err
	}
	if result.Refusal != nil && result.Refusal.Code == codes.ResourceExhausted {
		reply.Explanation = []*umpirev1.Note{notes.Newf("NOT_EXPLAINED", "", "It is too large to explain: %s.", result.Refusal.Message)}
		return nil
	}
	if reply.Differs = result.Differs; result.Differs {
		reply.Explanation = append(reply.Explanation, notes.Newf("ANSWER_DIFFERS", "", "This version, %s, would answer differently from %s; what follows explains its own answer.",
			version.String(), reply.GetDecision().GetVersion()))
	}
	if explained, ok := result.Reply.(decision.Reply); ok {
		reply.Explanation = append(reply.Explanation, explained.GetExplanation()...)
		reply.CurrentReply, err = anypb.New(explained)
	} else {
		reply.Explanation = append(reply.Explanation, notes.Newf(result.Refusal.Reason, "", "It is refused: %s.", result.Refusal.Message))
	}
	return err
}

// Count answers CountDecisions.
func (s *Service) Count(ctx context.Context, req *umpirev1.CountDecisionsRequest) (*umpirev1.CountDecisionsResponse, error) {
	var bad refusal.Fields
	filter := filterOf(req, &bad)
	filter.Until = cmp.Or(filter.Until, time.Now().UTC().Round(0))
	filter.Since = cmp.Or(filter.Since, filter.Until.Add(-time.Hour))
	span := filter.Until.Sub(filter.Since)
	step := cmp.Or(req.GetStep().AsDuration(), (span-1)/60+1)
	if span <= 0 {
		bad.Addf(fieldpath.New("since"), "must be before until, which is now unless it is given")
	} else if step <= 0 || store.Buckets(filter, step) > mostBuckets {
		bad.Addf(fieldpath.New("step"), "must be above 0, and make at most %d buckets", mostBuckets)
	}
	if err := s.open(ctx, req, &bad); err != nil {
		return nil, err
	}
	counts, err := s.Recorder.store.Count(ctx, filter, step)
	if err != nil {
		return nil, s.failure(ctx, err)
	}
	reply := &umpirev1.CountDecisionsResponse{Dropped: s.Recorder.stored.Dropped.Load(), ChangesOnly: s.Recorder.changesOnly}
	for i, b := range counts.Buckets {
		start := timestamppb.New(filter.Since.Add(time.Duration(i) * step))
		reply.Buckets = append(reply.Buckets, &umpirev1.Bucket{Start: start, Changed: b.Changed, Unchanged: b.Unchanged, Refused: b.Refused})
	}
	for _, w := range counts.Warnings {
		reply.Warnings = append(reply.Warnings, &umpirev1.WarningCount{Code: w.Code, Count: w.Count})
	}
	for _, f := range counts.Flapping {
		reply.Flapping = append(reply.Flapping, &umpirev1.Flapping{Subject: f.Subject, Kind: f.Kind, Switches: f.Switches, Answers: f.Answers})
	}
	return reply, nil
}

// Watch answers WatchDecisions until ctx ends. It follows the store, so it sees
// every replica that shares one, and a slow reader holds up nobody.
func (s *Service) Watch(ctx context.Context, req *umpirev1.WatchDecisionsRequest, send func(proto.Message) error) error {
	var bad refusal.Fields
	filter := filterOf(req, &bad)
	if err := s.open(ctx, req, &bad); err != nil {
		return err
	}
	var lastSent time.Time
	for cursor := ""; ; {
		records, next, err := s.Recorder.store.Tail(ctx, filter, cursor, store.Page{Records: largestPage, Bytes: pageBytes})
		if err != nil {
			return s.failure(ctx, err)
		}
		var messages []*umpirev1.WatchDecisionsResponse
		if time.Since(lastSent) > heartbeat {
			messages = append(messages, &umpirev1.WatchDecisionsResponse{})
		}
		for _, r := range records {
			messages = append(messages, &umpirev1.WatchDecisionsResponse{Decision: present(r)})
		}
		for _, m := range messages {
			if err := send(m); err != nil {
				return err
			}
			lastSent = time.Now()
		}
		pause := pollInterval
		if cursor = next; len(records) > defaultPage {
			pause = 0
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
