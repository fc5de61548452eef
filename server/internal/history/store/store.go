// Package store says what a store of decisions must do.
package store

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
)

// Store keeps records. It is safe for concurrent use. Nobody changes a record once it is written.
type Store interface {
	// Write adds records, in rising order of id. After an error it is called again
	// with the same ones, and each must end up there once.
	Write(ctx context.Context, records []*Record) error
	// Get returns a record, or ErrNotFound.
	Get(ctx context.Context, id ID) (*Record, error)
	// List returns a page of the records that match, in falling order of id.
	List(ctx context.Context, filter Filter, page Page) (records []*Record, more bool, err error)
	// Tail returns a page of the matching records that any writer has added since
	// cursor, each once, and the cursor to go on from. An empty cursor gives none, and the cursor for now.
	Tail(ctx context.Context, filter Filter, cursor string, page Page) (records []*Record, next string, err error)
	// Count sums up the records that match, in buckets of step from filter.Since up to filter.Until.
	Count(ctx context.Context, filter Filter, step time.Duration) (*Counts, error)
	Close()
}

var (
	// ErrNotFound is for an id that the store lacks.
	ErrNotFound = errors.New("no such decision")
	// ErrRejected is wrapped by a Write that would fail however often it was repeated.
	ErrRejected = errors.New("the store rejects these records")
)

// ID is nanoseconds since 1970, then a number that tells servers apart, both big-endian. So ids sort by time.
type ID [12]byte

// NewID makes an id. With server 0 it is the least of its time. Times before 1970 or after 2262 are cut to those.
func NewID(t time.Time, server uint32) (id ID) {
	nanos := min(max(0, t.Sub(time.Unix(0, 0))), math.MaxInt64)
	binary.BigEndian.PutUint64(id[:], uint64(nanos))
	binary.BigEndian.PutUint32(id[8:], server)
	return id
}

// ParseID reads what String writes.
func ParseID(text string) (id ID, ok bool) {
	raw, err := hex.DecodeString(text)
	copy(id[:], raw)
	return id, err == nil && len(raw) == len(id)
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Time is when the id was made.
func (id ID) Time() time.Time { return time.Unix(0, int64(binary.BigEndian.Uint64(id[:]))).UTC() }

// Compare orders ids.
func (id ID) Compare(other ID) int { return slices.Compare(id[:], other[:]) }

// The outcomes of a record.
const (
	Changed   = "changed"
	Unchanged = "unchanged"
	Refused   = "refused"
)

// Record is one decision as stored. Its strings are valid UTF-8 of at most 1,024 bytes, with no NUL.
type Record struct {
	ID                             ID
	Kind, Subject, Caller, Version string
	Outcome                        string
	Duration                       time.Duration
	// Code is the gRPC code.
	Code               int32
	Masked, Incomplete bool
	// Clusters and Warnings are in any order, and may repeat.
	Clusters, Warnings []string
	// Answer is a digest of what was decided, for finding subjects that flap. It is 0 if there is none.
	Answer int64
	// Request, Reply and Error are protobuf: the kind's two messages, and a umpire.v1.Refusal. Each may be empty.
	Request, Reply, Error []byte
}

// Size is about how much memory the record holds.
func (r *Record) Size() int {
	const fixed, perString = 256, 24
	size := fixed + len(r.Subject) + len(r.Caller) + cap(r.Request) + cap(r.Reply) + cap(r.Error) + perString*len(r.Warnings)
	for _, cluster := range r.Clusters {
		size += perString + len(cluster)
	}
	return size
}

// Filter selects records. Each field that is not zero must hold. Its strings are as a Record's.
type Filter struct {
	Subject, SubjectPrefix, Kind, Cluster, Caller, Outcome, Warning string
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
}

// Matches is the definition that every store follows.
func (f *Filter) Matches(r *Record) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	has := func(want string, got []string) bool { return want == "" || slices.Contains(got, want) }
	return is(f.Subject, r.Subject) && is(f.Kind, r.Kind) && is(f.Caller, r.Caller) && is(f.Outcome, r.Outcome) &&
		strings.HasPrefix(r.Subject, f.SubjectPrefix) && has(f.Cluster, r.Clusters) && has(f.Warning, r.Warnings) &&
		(f.Since.IsZero() || !r.ID.Time().Before(f.Since)) && (f.Until.IsZero() || r.ID.Time().Before(f.Until))
}

// Page bounds one read.
type Page struct {
	// Before, unless it is zero, leaves out of a List the records with this id or a greater one.
	Before ID
	// Records is the most to return. A page also ends with the record that takes
	// its requests and replies together to Bytes or more.
	Records, Bytes int
}

// Top is how many warnings and flapping subjects Count returns.
const Top = 10

// Counts sums up a span of time.
type Counts struct {
	// Buckets has one entry for each step that starts before Until, empty ones too.
	Buckets []Bucket
	// Warnings is by falling count, then by code. A record counts once for each of its codes.
	Warnings []WarningCount
	// Flapping is by falling switches, then by subject and kind.
	Flapping []Flapping
}

// Buckets is how many buckets Count returns.
func Buckets(filter Filter, step time.Duration) int {
	return int((filter.Until.Sub(filter.Since)-1)/step) + 1
}

// Bucket counts records by outcome.
type Bucket struct{ Changed, Unchanged, Refused int64 }

// WarningCount is how many records have a warning.
type WarningCount struct {
	Code  string
	Count int64
}

// Flapping is a subject and kind, of the records that have both a subject and an Answer,
// that has gone back to an earlier answer at least twice: Switches > Answers.
type Flapping struct {
	Subject, Kind string
	// Switches counts the records whose Answer differs from the one before, and Answers the distinct ones.
	Switches, Answers int64
}
