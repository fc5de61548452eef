package store

import (
	"iter"
	"slices"
	"time"
)

// fifo holds records in rising order of id, and evicts the oldest first.
type fifo struct {
	records []*Record
	bytes   int
	evicted int64
	// completeSince is just after the time of the last record that was evicted.
	completeSince time.Time
}

func (f *fifo) add(r *Record) {
	f.records = append(f.records, r)
	f.bytes += r.Size()
}

// added counts every record that was ever added.
func (f *fifo) added() int64 { return f.evicted + int64(len(f.records)) }

func (f *fifo) evictTo(maxBytes int) {
	for f.bytes > maxBytes {
		f.bytes -= f.records[0].Size()
		f.evicted++
		f.completeSince = f.records[0].ID.Time().Add(time.Nanosecond)
		f.records[0] = nil // so that it can be freed
		f.records = f.records[1:]
	}
}

// before returns the records with a smaller id.
func (f *fifo) before(id ID) []*Record {
	end, _ := slices.BinarySearchFunc(f.records, id, func(r *Record, id ID) int { return r.ID.Compare(id) })
	return f.records[:end]
}

// from returns the records with this id or a greater one.
func (f *fifo) from(id ID) []*Record { return f.records[len(f.before(id)):] }

// oldestFirst merges two lists that are in rising order of id.
func oldestFirst(a, b []*Record) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		for len(a)+len(b) > 0 {
			if len(a) == 0 || len(b) > 0 && b[0].ID.Compare(a[0].ID) < 0 {
				a, b = b, a
			}
			if !yield(a[0]) {
				return
			}
			a = a[1:]
		}
	}
}

// newestFirst is oldestFirst in reverse.
func newestFirst(a, b []*Record) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		for len(a)+len(b) > 0 {
			if len(a) == 0 || len(b) > 0 && b[len(b)-1].ID.Compare(a[len(a)-1].ID) > 0 {
				a, b = b, a
			}
			if !yield(a[len(a)-1]) {
				return
			}
			a = a[:len(a)-1]
		}
	}
}
