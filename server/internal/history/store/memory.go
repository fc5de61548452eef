package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/sets"
)

// Memory keeps the newest records that fit in a number of bytes. It has one writer, whose ids rise.
type Memory struct {
	mu          sync.RWMutex
	records     []*Record
	bytes, most int
}

// NewMemory returns an empty store of at most this many bytes.
func NewMemory(bytes int) *Memory { return &Memory{most: bytes} }

// Write implements Store.
func (m *Memory) Write(_ context.Context, records []*Record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range records {
		if n := len(m.records); n > 0 && r.ID.Compare(m.records[n-1].ID) <= 0 {
			continue // written already
		}
		m.records, m.bytes = append(m.records, r), m.bytes+r.Size()
		for m.bytes > m.most {
			m.bytes -= m.records[0].Size()
			m.records[0], m.records = nil, m.records[1:]
		}
	}
	return nil
}

// from is the place of the first record with this id or a greater one.
func (m *Memory) from(id ID) (int, bool) {
	return slices.BinarySearchFunc(m.records, id, func(r *Record, id ID) int { return r.ID.Compare(id) })
}

// Get implements Store.
func (m *Memory) Get(_ context.Context, id ID) (*Record, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if i, found := m.from(id); found {
		return m.records[i], nil
	}
	return nil, ErrNotFound
}

// take counts a record against the page.
func (p *Page) take(r *Record) { p.Records, p.Bytes = p.Records-1, p.Bytes-len(r.Request)-len(r.Reply) }
func (p *Page) full() bool     { return p.Records <= 0 || p.Bytes <= 0 }

// List implements Store.
func (m *Memory) List(_ context.Context, filter Filter, page Page) (records []*Record, more bool, _ error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	end := len(m.records)
	if page.Before != (ID{}) {
		end, _ = m.from(page.Before)
	}
	for _, r := range slices.Backward(m.records[:end]) {
		if !filter.Matches(r) {
			continue
		}
		if page.full() {
			return records, true, nil
		}
		records = append(records, r)
		page.take(r)
	}
	return records, false, nil
}

// Tail implements Store. Its cursor is the last id looked at.
func (m *Memory) Tail(_ context.Context, filter Filter, cursor string, page Page) (records []*Record, next string, _ error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	last, ok := ParseID(cursor)
	if n := len(m.records); cursor == "" && n > 0 {
		last = m.records[n-1].ID
	} else if cursor != "" && !ok {
		return nil, "", fmt.Errorf("%q is not a cursor", cursor)
	}
	start, found := m.from(last)
	if found {
		start++
	}
	for i := start; i < len(m.records) && !page.full(); i++ {
		if last = m.records[i].ID; filter.Matches(m.records[i]) {
			records = append(records, m.records[i])
			page.take(m.records[i])
		}
	}
	return records, last.String(), nil
}

// Count implements Store.
func (m *Memory) Count(_ context.Context, filter Filter, step time.Duration) (*Counts, error) {
	m.mu.RLock()
	start, _ := m.from(NewID(filter.Since, 0))
	records := slices.Clone(m.records[start:])
	m.mu.RUnlock()

	type subject struct{ name, kind string }
	counts := &Counts{Buckets: make([]Bucket, Buckets(filter, step))}
	warnings, answers := map[string]int64{}, map[subject][]int64{}
	for _, r := range records {
		if !filter.Matches(r) {
			continue
		}
		switch bucket := &counts.Buckets[r.ID.Time().Sub(filter.Since)/step]; r.Outcome {
		case Changed:
			bucket.Changed++
		case Unchanged:
			bucket.Unchanged++
		default:
			bucket.Refused++
		}
		for _, code := range sets.Of(r.Warnings) {
			warnings[code]++
		}
		if s := (subject{r.Subject, r.Kind}); s.name != "" && r.Answer != 0 && (len(answers[s]) == 0 || answers[s][len(answers[s])-1] != r.Answer) {
			answers[s] = append(answers[s], r.Answer)
		}
	}
	for code, n := range warnings {
		counts.Warnings = append(counts.Warnings, WarningCount{code, n})
	}
	for s, sequence := range answers {
		slices.Sort(sequence)
		if switches, distinct := len(sequence)-1, len(slices.Compact(sequence)); switches > distinct {
			counts.Flapping = append(counts.Flapping, Flapping{s.name, s.kind, int64(switches), int64(distinct)})
		}
	}
	slices.SortFunc(counts.Warnings, func(a, b WarningCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Code, b.Code))
	})
	slices.SortFunc(counts.Flapping, func(a, b Flapping) int {
		return cmp.Or(cmp.Compare(b.Switches, a.Switches), strings.Compare(a.Subject, b.Subject), strings.Compare(a.Kind, b.Kind))
	})
	counts.Warnings, counts.Flapping = counts.Warnings[:min(Top, len(counts.Warnings))], counts.Flapping[:min(Top, len(counts.Flapping))]
	return counts, nil
}

// Close implements Store.
func (*Memory) Close() {}
