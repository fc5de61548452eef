// Package state keeps the current state: the latest answer of each subject, and where that answer put it.
package state

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Store keeps the latest answer for each Key. It is safe for concurrent use. Names compare byte by byte.
// No read returns an answer that is older than the store's retention.
type Store interface {
	// Put stores answers, which have different keys. Each follows the rule of Latest, so the order of calls
	// does not change the rows, and a call may be repeated. When it replaces an answer, it also stores
	// what DeparturesFrom gives. An error wraps store.ErrRejected if no retry can fix it.
	Put(ctx context.Context, answers []*Answer) error
	// Forget removes the answers of a subject, and reports whether it had any. If the key has a kind or a cluster,
	// it removes only the answers of its StoredKinds and of that cluster.
	// A store that servers share must also ignore such answers from before now that arrive later.
	Forget(ctx context.Context, key Key, now store.ID) (found bool, err error)
	// List returns the first matching rows after a position, in the order of Position.Compare.
	List(ctx context.Context, filter Filter, after Position, limit int) ([]*umpirev1.PlacementRow, error)
	// Clusters summarizes the first clusters whose names sort after a name. If only is set, it is the only one.
	Clusters(ctx context.Context, only, after string, limit int) ([]*umpirev1.ClusterSummary, error)
	// Waiting returns the replicas that have no place.
	Waiting(ctx context.Context) (Waiting, error)
	// Refused returns the subjects whose latest refusal is newer than their latest answer of the same kind.
	Refused(ctx context.Context) (Refused, error)
	// Warnings returns the warnings of the answers, sorted by code.
	Warnings(ctx context.Context) ([]*umpirev1.AnswerWarning, error)
	// Gaps says what the store may lack.
	Gaps(ctx context.Context) (Gaps, error)
}

// ErrNotSetUp is wrapped in the errors of a store that lacks the privileges to make or use its tables.
// Once it has them, it reads the records that were written meanwhile.
var ErrNotSetUp = errors.New("the current state is not set up")

const (
	// MaxUses limits ClusterSummary.uses.
	MaxUses = 10
	// MaxWaiting limits Waiting.Largest.
	MaxWaiting = 100
	// MaxRefused limits Refused.Newest.
	MaxRefused = 100
	// MaxExamples limits AnswerWarning.examples.
	MaxExamples = 3
)

// Refused is the subjects whose latest call was refused.
type Refused struct {
	Newest   []*umpirev1.RefusedSubject
	Subjects int64
}

// Waiting is the replicas that have no place.
type Waiting struct {
	// Largest has the most replicas first. Ties are in the order of Position.Compare.
	Largest            []*umpirev1.WaitingSubject
	Subjects, Replicas int64
}

// Gaps is what a store may lack.
type Gaps struct {
	// Since is when a store in memory started. It is zero for a store that outlives its server.
	Since time.Time
	// EvictedUntil is the time of the newest answer that was removed for lack of room.
	// It is zero if there is none within the retention.
	EvictedUntil time.Time
	// RefusalsEvictedUntil is the same for refusals, which have their own room.
	RefusalsEvictedUntil time.Time
	// Unknown counts the answers that have Unknown set.
	Unknown int64
	// IsCatchingUp says that some records of an older release have not been read into the state yet.
	IsCatchingUp bool
}

// Filter selects rows. A row must match each field that is not empty.
type Filter struct {
	// Subject matches the row's subject, or that of its decision. SubjectPrefix matches only the row's.
	Subject, SubjectPrefix, Kind, Cluster string
}

// Position is the place of a row in the order of a list. The zero Position is before every row.
type Position struct {
	Subject, Kind, Workload, Cluster string
}

// PositionOf returns the position of a row.
func PositionOf(row *umpirev1.PlacementRow) Position {
	return Position{row.GetDecisionSubject(), row.GetKind(), row.GetWorkload(), row.GetCluster()}
}

// Compare orders positions by their fields, in the order of the fields.
func (p Position) Compare(other Position) int {
	return cmp.Or(
		strings.Compare(p.Subject, other.Subject),
		strings.Compare(p.Kind, other.Kind),
		strings.Compare(p.Workload, other.Workload),
		strings.Compare(p.Cluster, other.Cluster),
	)
}

// RowSubject is the subject of the rows of a workload. Workload is empty for the subject's own rows.
func RowSubject(subject, workload string) string {
	if workload == "" {
		return subject
	}
	return subject + "/" + workload
}
