// Package store defines what a store of records must do, and has the store that keeps them in memory.
package store

import (
	"context"
	"errors"
	"time"

	"github.com/umpire/umpire/internal/historyfilter"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Store keeps records. It is safe for concurrent use. Nobody modifies a record after it is written.
type Store interface {
	// Write adds records, which are in rising order of id. After an error it is called again with
	// the same records, and each of them must be stored exactly once.
	Write(ctx context.Context, records []*Record) error
	// Get returns a record, or ErrNotFound.
	Get(ctx context.Context, id ID) (*Record, error)
	// List returns a page of the matching records, newest first.
	List(ctx context.Context, filter Filter, page Page) (records []*Record, more bool, err error)
	// Tail returns a page of the matching records that any writer has added after the cursor.
	// It returns each record once, or counts it as missed. An empty cursor starts from the present.
	Tail(ctx context.Context, filter Filter, cursor string, page Page) (TailPage, error)
	// Start says where the records begin.
	Start(ctx context.Context) (*umpirev1.HistoryStart, error)
	// Count counts the matching records, in buckets of one step each, from filter.Since to filter.Until.
	Count(ctx context.Context, filter Filter, step time.Duration) (*Counts, error)
	Close()
}

var (
	// ErrNotFound means that the store has no record with an id.
	ErrNotFound = errors.New("no such decision")
	// ErrRejected is wrapped in the error of a Write that no retry can fix.
	ErrRejected = errors.New("the store rejects these records")
	// ErrTooFarBehind means that Tail may have missed records, and cannot count them.
	ErrTooFarBehind = errors.New("the cursor is older than the records that the store keeps")
)

// TailPage is the result of Tail.
type TailPage struct {
	Records []*Record
	// Next is the cursor to continue from.
	Next string
	// More says that more records may be waiting already.
	More bool
	// Missed counts the records that were removed before Tail reached them. They may not have matched the filter.
	Missed int64
}

// Filter selects records.
type Filter = historyfilter.Filter

// Page limits one read.
type Page struct {
	// Before, if it is not zero, limits a List to the records with a smaller id.
	Before ID
	// Records is the maximum number of records.
	Records int
	// Bytes ends the page as soon as its requests and replies have this size in total.
	Bytes int
}

// Consume subtracts a record from the limits.
func (p *Page) Consume(r *Record) {
	p.Records--
	p.Bytes -= len(r.Request) + len(r.Reply)
}

// Full reports whether a limit is reached.
func (p *Page) Full() bool { return p.Records <= 0 || p.Bytes <= 0 }
