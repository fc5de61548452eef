package history_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
	"github.com/umpire/umpire/service"
)

func TestGetExplainsByDecidingAgain(t *testing.T) {
	f := start(t, history.Options{})
	same := f.get(t, split(2))
	if same.GetDiffers() || same.GetCurrentReply() == nil || len(same.GetExplanation()) == 0 {
		t.Fatalf("got %v", same)
	}

	otherAnswer := split(2)
	otherAnswer.Reply = split(3).Reply
	plan := &history.Call{Kind: &decision.Plan, Request: &umpirev1.PlanRequest{}, Reply: &umpirev1.PlanResponse{}}
	for call, want := range map[*history.Call]string{
		otherAnswer: "ANSWER_DIFFERS",
		split(-1):   "INVALID_REQUEST",
		plan:        "NOT_EXPLAINED",
	} {
		got := f.get(t, call)
		storetest.Same(t, want, got.GetExplanation()[0].GetCode())
		storetest.Same(t, call == otherAnswer, got.GetDiffers())
	}

	f.Decider = service.New(service.WithLimits(service.Limits{NameBytes: 1}))
	overLimit := f.get(t, split(2))
	storetest.Same(t, "NOT_EXPLAINED", overLimit.GetExplanation()[0].GetCode())
	storetest.Same(t, false, overLimit.GetDiffers())
}

func TestListPagesFromTheNewest(t *testing.T) {
	f := start(t, history.Options{})
	ids := f.recordSplits(3)
	req := &umpirev1.ListDecisionsRequest{PageSize: 2}
	for _, want := range [][]string{{ids[2], ids[1]}, {ids[0]}} {
		page, err := f.List(t.Context(), req)
		testkit.Must(t, err)
		var got []string
		for _, d := range page.GetDecisions() {
			got = append(got, d.GetId())
		}
		storetest.Same(t, want, got)
		req.PageToken = page.GetNextPageToken()
	}
	storetest.Same(t, "", req.GetPageToken())
}

func TestCountCoversTheLastHourByDefault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, history.Options{})
		for _, replicas := range []int32{2, 2, 2, 1, 1, -1} {
			f.Recorder.Record(split(replicas))
		}
		time.Sleep(90 * time.Second)
		got, err := f.Count(t.Context(), &umpirev1.CountDecisionsRequest{})
		testkit.Must(t, err)
		twoMinutesAgo := timestamppb.New(time.Now().Add(-2 * time.Minute))
		want := &umpirev1.Bucket{Start: twoMinutesAgo, Changed: 3, Unchanged: 2, Refused: 1}
		if len(got.GetBuckets()) != 60 || !proto.Equal(got.GetBuckets()[58], want) {
			t.Errorf("got %v", got)
		}
	})
}

func TestWatchSendsHeartbeatsAndNewMatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, history.Options{})
		f.recordSplits(1) // before the watch
		recorded := make(chan string, 1)
		time.AfterFunc(time.Second, func() {
			f.Recorder.Record(split(1))
			recorded <- f.Recorder.Record(split(2))
		})
		ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
		defer cancel()
		var ids []string
		err := f.Watch(ctx, &umpirev1.WatchDecisionsRequest{Outcome: decision.Changed}, func(m proto.Message) error {
			next, _ := m.(*umpirev1.WatchDecisionsResponse)
			ids = append(ids, next.GetDecision().GetId())
			return nil
		})
		storetest.Same(t, []string{"", <-recorded, ""}, ids)
		storetest.Same(t, true, errors.Is(err, context.DeadlineExceeded))
	})
}

// unreadableStore fails as a database does, with its address in the error.
type unreadableStore struct{ *store.Memory }

func (unreadableStore) Get(context.Context, store.ID) (*store.Record, error) {
	return nil, errors.New("cannot connect to db.internal")
}

func errorOf[T any](_ T, err error) error { return err }

func TestRefusals(t *testing.T) {
	ctx := t.Context()
	f := start(t, history.Options{})
	off := &history.Service{Recorder: history.NewRecorder(history.Options{})}
	down := &history.Service{Recorder: history.NewRecorder(history.Options{
		Store: unreadableStore{store.NewMemory(1)}, Logger: zap.NewNop(),
	})}
	defer down.Recorder.Close(ctx)
	unknownID := &umpirev1.GetDecisionRequest{Id: storetest.Record(0).ID.String()}
	tomorrow := timestamppb.New(time.Now().Add(24 * time.Hour))

	for _, c := range []struct {
		err  error
		want string
	}{
		{errorOf(off.Get(ctx, unknownID)), "HISTORY_OFF"},
		{errorOf(down.Get(ctx, unknownID)), "HISTORY_UNAVAILABLE"},
		{errorOf(f.Get(ctx, unknownID)), "NO_SUCH_DECISION"},
		{errorOf(f.Get(ctx, &umpirev1.GetDecisionRequest{Id: "not an id"})), "NO_SUCH_DECISION"},
		{errorOf(f.List(ctx, &umpirev1.ListDecisionsRequest{Subject: strings.Repeat("a", 1025)})), "LIMIT_EXCEEDED"},
		{errorOf(f.List(ctx, &umpirev1.ListDecisionsRequest{PageSize: -1})), "INVALID_REQUEST pageSize"},
		{errorOf(f.List(ctx, &umpirev1.ListDecisionsRequest{PageToken: "AQ"})), "INVALID_REQUEST pageToken"},
		{errorOf(f.Count(ctx, &umpirev1.CountDecisionsRequest{Since: tomorrow})), "INVALID_REQUEST since"},
		{errorOf(f.Count(ctx, &umpirev1.CountDecisionsRequest{Step: durationpb.New(1)})), "INVALID_REQUEST step"},
		{f.Watch(ctx, &umpirev1.WatchDecisionsRequest{Kind: "spilt"}, nil), "INVALID_REQUEST kind"},
	} {
		refused := refusal.From(c.err)
		got := string(refused.Reason)
		for _, field := range refused.Fields {
			got += " " + field.Path.String()
		}
		if got != c.want || strings.Contains(refused.Message, "db.internal") {
			t.Errorf("got %s (%v), want %s", got, c.err, c.want)
		}
	}
}
