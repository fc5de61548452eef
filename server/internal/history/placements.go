package history

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
)

const (
	defaultClusters = 200
	// maxStateTextBytes has room for a page token, which holds a subject and two names.
	maxStateTextBytes = 4 * historyfilter.MaxTextBytes
)

// ListPlacements answers the RPC of that name.
func (s *Service) ListPlacements(
	ctx context.Context, req *umpirev1.ListPlacementsRequest,
) (*umpirev1.ListPlacementsResponse, error) {
	var bad refusal.Fields
	filter := state.Filter{
		Subject:       historyfilter.CleanText(req.GetSubject()),
		SubjectPrefix: historyfilter.CleanText(req.GetSubjectPrefix()),
		Kind:          req.GetKind(),
		Cluster:       state.CleanName(req.GetCluster()),
	}
	if filter.Kind != "" {
		bad.CheckOneOf(fieldpath.New("kind"), filter.Kind, decision.PlacingNames()...)
	}
	size := readPageSize(req.GetPageSize(), defaultPageSize, &bad)
	after := readPosition(req.GetPageToken(), filter, &bad)
	read, err := s.readState(ctx, req, &bad)
	if err != nil {
		return nil, err
	}

	rows, err := read.store.List(ctx, filter, after, size+1)
	if err != nil {
		return nil, s.storeError(ctx, err)
	}
	reply := &umpirev1.ListPlacementsResponse{Placements: rows, Warnings: read.warnings}
	reply.Warnings = append(reply.Warnings, spaceWarnings(filter, len(rows))...)
	if len(rows) > size {
		reply.Placements = rows[:size]
		reply.NextPageToken = positionToken(state.PositionOf(rows[size-1]), filter)
	}
	return reply, nil
}

// SummarizePlacements answers the RPC of that name.
func (s *Service) SummarizePlacements(
	ctx context.Context, req *umpirev1.SummarizePlacementsRequest,
) (*umpirev1.SummarizePlacementsResponse, error) {
	var bad refusal.Fields
	filter := state.Filter{Cluster: state.CleanName(req.GetCluster())}
	size := readPageSize(req.GetPageSize(), defaultClusters, &bad)
	after := readPosition(req.GetPageToken(), filter, &bad)
	if after != (state.Position{Cluster: after.Cluster}) {
		bad.Addf(fieldpath.New("pageToken"), badPageToken) // it is from a list of rows
	}
	read, err := s.readState(ctx, req, &bad)
	if err != nil {
		return nil, err
	}

	clusters, err := read.store.Clusters(ctx, filter.Cluster, after.Cluster, size+1)
	if err != nil {
		return nil, s.storeError(ctx, err)
	}
	reply := &umpirev1.SummarizePlacementsResponse{
		Clusters: clusters, Warnings: read.warnings, Retention: durationpb.New(s.StateRetention),
	}
	if err := read.addSubjects(ctx, reply); err != nil {
		return nil, s.storeError(ctx, err)
	}
	reply.Warnings = append(reply.Warnings, spaceWarnings(filter, len(clusters))...)
	if !read.since.IsZero() {
		reply.Since = timestamppb.New(read.since)
	}
	if len(clusters) > size {
		reply.Clusters = clusters[:size]
		reply.NextPageToken = positionToken(state.Position{Cluster: clusters[size-1].GetName()}, filter)
	}
	return reply, nil
}

// addSubjects adds the parts of a summary that are about the whole fleet.
func (r *stateRead) addSubjects(ctx context.Context, reply *umpirev1.SummarizePlacementsResponse) error {
	waiting, err := r.store.Waiting(ctx)
	if err != nil {
		return err
	}
	reply.Waiting, reply.WaitingSubjects, reply.WaitingReplicas = waiting.Largest, waiting.Subjects, waiting.Replicas
	refused, err := r.store.Refused(ctx)
	if err != nil {
		return err
	}
	reply.Refused, reply.RefusedSubjects = refused.Newest, refused.Subjects
	if until := r.refusalsEvictedUntil; !until.IsZero() {
		reply.Warnings = append(reply.Warnings, notes.Newf(stateRefusalsEvicted, "", "Subjects that were refused "+
			"at or before %s may not be listed, because there were too many. Raise --state-memory-bytes.", utc(until)))
	}
	reply.AnswerWarnings, err = r.store.Warnings(ctx)
	return err
}

// ForgetSubject answers the RPC of that name.
func (s *Service) ForgetSubject(
	ctx context.Context, req *umpirev1.ForgetSubjectRequest,
) (*umpirev1.ForgetSubjectResponse, error) {
	var bad refusal.Fields
	key := keyToForget(req, &bad)
	if err := s.check(req, maxStateTextBytes, &bad); err != nil {
		return nil, err
	}
	// An answer that is still in the queue would bring the subject back.
	queue := s.Recorder.StateQueue
	if err := queue.flush(ctx); err != nil {
		return nil, s.storeError(ctx, err)
	}
	found, err := queue.store.Forget(ctx, key, s.Recorder.newStamp())
	if err != nil {
		return nil, s.storeError(ctx, err)
	}
	if !found {
		return nil, &refusal.Error{Code: codes.NotFound, Reason: noSuchSubject, Message: nothingToForget(req)}
	}
	return &umpirev1.ForgetSubjectResponse{}, nil
}

func keyToForget(req *umpirev1.ForgetSubjectRequest, bad *refusal.Fields) state.Key {
	key := state.Key{
		Subject: historyfilter.CleanText(req.GetSubject()), Kind: req.GetKind(), Cluster: state.CleanName(req.GetCluster()),
	}
	if key.Subject == "" {
		bad.Addf(fieldpath.New("subject"), "is required")
	}
	if key.Kind != "" {
		kinds := append(decision.PlacingNames(), decision.Remedy.Name, state.DepartureKind)
		bad.CheckOneOf(fieldpath.New("kind"), key.Kind, kinds...)
	}
	if key.Cluster != "" && key.Kind != decision.Remedy.Name {
		bad.Addf(fieldpath.New("cluster"), "needs the kind remedy, because any other answer is forgotten whole")
	}
	return key
}

func nothingToForget(req *umpirev1.ForgetSubjectRequest) string {
	subject := prose.Quote(req.GetSubject())
	switch {
	case req.GetCluster() != "":
		return "the current state has no remedy of " + subject + " for the cluster " + prose.Quote(req.GetCluster())
	case req.GetKind() != "":
		return "the current state has no " + req.GetKind() + " of " + subject
	}
	return "the current state has no answer for the subject " + subject +
		"; to remove one workload of a schedule, leave it out of the next schedule"
}

// stateRead is the store to read, and what its reader must be told.
type stateRead struct {
	store    state.Store
	since    time.Time
	warnings []*umpirev1.Note
	// refusalsEvictedUntil is not among the warnings, because it makes no row wrong.
	refusalsEvictedUntil time.Time
}

// readState refuses a bad request. Otherwise it waits briefly for queued answers, so that a caller finds its own.
func (s *Service) readState(ctx context.Context, req proto.Message, bad *refusal.Fields) (*stateRead, error) {
	if err := s.check(req, maxStateTextBytes, bad); err != nil {
		return nil, err
	}
	queue := s.Recorder.StateQueue
	flushCtx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	isBehind := queue.flush(flushCtx) != nil
	gaps, err := queue.store.Gaps(ctx)
	if err != nil {
		return nil, s.storeError(ctx, err)
	}

	var log notes.Log
	if isBehind || gaps.IsCatchingUp {
		log.Warnf(stateBehind, "", "Some answers have not reached the current state yet, so rows may be out of date.")
	}
	if lastDrop := queue.LastDrop(); time.Since(lastDrop) < s.StateRetention {
		log.Warnf(stateDropped, "", "This server could not store %s, most recently at %s. "+
			"A row from before then may be out of date.", prose.Count(queue.Dropped.Load(), "answer"), utc(lastDrop))
	}
	if !gaps.EvictedUntil.IsZero() {
		log.Warnf(stateEvicted, "", "Subjects that were last decided at or before %s may be missing, "+
			"because the current state is full. Raise --state-memory-bytes.", utc(gaps.EvictedUntil))
	}
	if gaps.Unknown > 0 {
		log.Warnf(stateUnknown, "", "The rows of %s are missing, because each was too large to keep.",
			prose.Count(gaps.Unknown, "answer"))
	}
	return &stateRead{
		store: queue.store, since: gaps.Since, warnings: log.Warnings, refusalsEvictedUntil: gaps.RefusalsEvictedUntil,
	}, nil
}

func utc(t time.Time) string { return t.UTC().Format(time.RFC3339) }
