package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/store"
)

// The catch-up reads records into the state. The backfill is the records from before the state's migration.
// The backlog is the later records of servers that did not write the state themselves.

const (
	catchUpInterval, catchUpRetryInterval = time.Second, 10 * time.Second
	// catchUpTimeout ends a step whose database has stopped answering.
	catchUpTimeout = time.Minute
	// A step reads at most catchUpRecords records, and stops once their replies have catchUpBytes.
	catchUpRecords, catchUpBytes = 2000, 1 << 20
	// A read waits for the catch-up for at most readWait, and checks on it at each readPoll.
	readWait, readPoll = 500 * time.Millisecond, 20 * time.Millisecond
)

// selectGaps takes the oldest stamp.
const selectGaps = `
SELECT (SELECT count(*) FROM umpire_state_answers WHERE unknown AND stamp >= $1),
	EXISTS (SELECT FROM umpire_state_backfill) OR EXISTS (SELECT FROM umpire_state_backlog)`

// Gaps implements state.Store. If there are unread records, it waits briefly for the catch-up.
func (s *State) Gaps(ctx context.Context) (gaps state.Gaps, _ error) {
	var end time.Time
	for {
		err := s.withSchema(ctx, func() error {
			return s.tables.pool.QueryRow(ctx, selectGaps, s.oldest()).Scan(&gaps.Unknown, &gaps.IsCatchingUp)
		})
		if end.IsZero() {
			end = time.Now().Add(readWait)
		}
		if err != nil || !gaps.IsCatchingUp || time.Now().After(end) {
			return gaps, err
		}
		select {
		case s.wake <- struct{}{}:
		default:
		}
		time.Sleep(readPoll)
	}
}

// selectOldestUnread gives the smallest id if the backfill is unfinished, and null if every record is read.
const selectOldestUnread = `
SELECT coalesce(
	(SELECT ''::bytea FROM umpire_state_backfill), (SELECT id FROM umpire_state_backlog ORDER BY id LIMIT 1))`

// firstNeeded lowers the id below which records are to be deleted, so that the catch-up can read them first.
// A record that is older than the state's retention is never needed.
func (s *State) firstNeeded(ctx context.Context, end store.ID) store.ID {
	var unread []byte
	err := s.withSchema(ctx, func() error { return s.tables.pool.QueryRow(ctx, selectOldestUnread).Scan(&unread) })
	// After any other error, each record may be unread.
	if errors.Is(err, state.ErrNotSetUp) || err == nil && unread == nil {
		return end
	}
	return store.ID([]byte(min(string(end[:]), max(string(unread), string(s.oldest())))))
}

// runCatchUp reads unread records until ctx ends. It logs only the first of a series of failures of one cause.
func (s *State) runCatchUp(ctx context.Context) {
	var failed error
	for ctx.Err() == nil {
		err := s.catchUp(ctx)
		wait := catchUpInterval
		if err != nil {
			wait = catchUpRetryInterval
			if ctx.Err() == nil && (failed == nil || sqlState(err) != sqlState(failed)) {
				s.tables.log.Warn("the current state cannot read records; retrying", zap.Error(err))
			}
		}
		failed = err
		select {
		case <-time.After(wait):
		case <-s.wake:
		case <-ctx.Done():
		}
	}
}

// catchUp returns when every record is read, or another replica is reading them.
func (s *State) catchUp(ctx context.Context) error {
	for {
		hasBacklog, err := s.step(ctx, s.readBacklog)
		if err != nil {
			return err
		}
		hasBackfill, err := s.step(ctx, s.readBackfill)
		if err != nil || !hasBacklog && !hasBackfill {
			return err
		}
	}
}

// step runs read in a transaction, unless another replica is in one. Both report whether more records may be unread.
func (s *State) step(ctx context.Context, read func(context.Context, pgx.Tx) (bool, error)) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	err = s.inTransaction(ctx, writing, func(tx pgx.Tx) error {
		var isLocked bool
		err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1)`, catchUpLock).Scan(&isLocked)
		if isLocked {
			more, err = read(ctx, tx)
		}
		return err
	})
	return more, err
}

// unread is a record without its reply.
type unread struct {
	ID            []byte
	Kind, Subject string
	Code          codes.Code
	ReplyBytes    int
}

const (
	unreadColumns = `id, kind, subject, code, coalesce(octet_length(reply), 0) + coalesce(octet_length(error), 0)`

	// selectBacklog takes a limit. It skips the rows that expiry is deleting, so that the two cannot deadlock.
	selectBacklog = `
SELECT ` + unreadColumns + ` FROM umpire_decisions WHERE id = ANY (ARRAY(
	SELECT id FROM umpire_state_backlog ORDER BY id DESC LIMIT $1 FOR UPDATE SKIP LOCKED))
ORDER BY id DESC`

	// selectBackfill takes the oldest id, the newest id and a limit. A restored table has no statistics,
	// and PostgreSQL would then take a range with two ends to be small, and sort all of it in each step.
	selectBackfill = `
SELECT * FROM (SELECT ` + unreadColumns + ` FROM umpire_decisions WHERE id <= $2 ORDER BY id DESC LIMIT $3) AS newest
WHERE id >= $1 ORDER BY id DESC`

	// selectReplies takes ids. It leaves out a record if the state has a newer one for the whole subject.
	selectReplies = `
SELECT id, kind, subject, reply, incomplete, code, error FROM umpire_decisions AS d
WHERE id = ANY ($1) AND id > coalesce((
	SELECT decision_id FROM umpire_state_answers WHERE subject = d.subject AND kind = d.kind AND cluster = ''), '')`
)

func (s *State) readBacklog(ctx context.Context, tx pgx.Tx) (more bool, _ error) {
	records, err := collect(ctx, tx, pgx.RowToStructByPos[unread], selectBacklog, catchUpRecords)
	if err != nil || len(records) == 0 {
		return false, err
	}
	count, err := s.readRecords(ctx, tx, records)
	if err != nil {
		return false, err
	}
	ids := column(records[:count], func(r unread) []byte { return r.ID })
	_, err = tx.Exec(ctx, `DELETE FROM umpire_state_backlog WHERE id = ANY ($1)`, ids)
	return count < len(records) || count == catchUpRecords, err
}

func (s *State) readBackfill(ctx context.Context, tx pgx.Tx) (more bool, _ error) {
	newest, err := collect(ctx, tx, pgx.RowTo[[]byte], `SELECT id FROM umpire_state_backfill`)
	if err != nil || len(newest) == 0 {
		return false, err
	}
	// An extra record is where the next step begins.
	records, err := collect(ctx, tx, pgx.RowToStructByPos[unread], selectBackfill, s.oldest(), newest[0], catchUpRecords+1)
	if err != nil {
		return false, err
	}
	count, err := s.readRecords(ctx, tx, records[:min(len(records), catchUpRecords)])
	if err != nil {
		return false, err
	}
	if count < len(records) {
		_, err = tx.Exec(ctx, `UPDATE umpire_state_backfill SET id = $1`, records[count].ID)
		return true, err
	}
	s.tables.log.Info("the current state has read the records from before its migration")
	_, err = tx.Exec(ctx, `DELETE FROM umpire_state_backfill`)
	return false, err
}

// readRecords takes records newest first. It puts the answers of the first few in the state, and counts those records.
func (s *State) readRecords(ctx context.Context, tx pgx.Tx, records []unread) (count int, _ error) {
	var (
		ids   [][]byte
		bytes int
	)
	// An answer makes older answers and refusals useless. A refusal does that only to older refusals.
	replaced, refused := map[state.Key]bool{}, map[state.Key]bool{}
	for ; count < len(records) && bytes < catchUpBytes; count++ {
		r := records[count]
		key := state.Key{Subject: r.Subject, Kind: r.Kind}
		kind := decision.FindRecorded(r.Kind)
		switch {
		case kind == nil || replaced[key]:
			continue
		case r.Code == codes.OK && state.Counts(kind, r.Subject):
			replaced[key] = kind.Scope == decision.WholeSubject
		case state.CountsRefusal(kind, r.Subject, r.Code) && !refused[key]:
			refused[key] = true
		default:
			continue
		}
		ids = append(ids, r.ID)
		bytes += r.ReplyBytes
	}
	calls, err := collect(ctx, tx, scanCall, selectReplies, ids)
	if err != nil {
		return 0, err
	}
	return count, s.put(ctx, tx, state.LatestAnswers(calls))
}

func scanCall(row pgx.CollectableRow) (*state.Call, error) {
	var (
		id, encodedError []byte
		code             codes.Code
		kind             string
		isIncomplete     bool
	)
	call := &state.Call{IsRecorded: true}
	err := row.Scan(&id, &kind, &call.Subject, &call.Reply, &isIncomplete, &code, &encodedError)
	copy(call.Stamp[:], id)
	call.Kind = decision.FindRecorded(kind)
	call.IsReplyMissing = isIncomplete && len(call.Reply) == 0
	if code != codes.OK {
		var refused umpirev1.Refusal
		_ = proto.Unmarshal(encodedError, &refused) // the code stands in for a reason that cannot be read
		call.Refusal = state.RefusalReason(&refusal.Error{Code: code, Reason: notes.Code(refused.GetReason())})
	}
	return call, err
}
