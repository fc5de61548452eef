package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Memory keeps the newest records that fit in a number of bytes. It has one writer, whose ids always rise.
//
// Small records may take three quarters of the bytes. Large records get what the small ones do not use,
// so a large record never evicts a small one.
type Memory struct {
	maxBytes int
	created  time.Time

	mu           sync.RWMutex
	small, large fifo
	newestID     ID
}

// NewMemory returns an empty store.
func NewMemory(maxBytes int) *Memory { return &Memory{maxBytes: maxBytes, created: time.Now()} }

// Write implements Store.
func (m *Memory) Write(_ context.Context, records []*Record) error {
	records = pack(records)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range records {
		if r.ID.Compare(m.newestID) <= 0 {
			continue // this is a retry
		}
		m.newestID = r.ID
		if r.Size() <= MaxSmallBytes {
			m.small.add(r)
		} else {
			m.large.add(r)
		}
		m.small.evictTo(m.maxBytes - m.maxBytes/4)
		m.large.evictTo(m.maxBytes - m.small.bytes)
	}
	return nil
}

// Get implements Store.
func (m *Memory) Get(_ context.Context, id ID) (*Record, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, records := range [][]*Record{m.small.from(id), m.large.from(id)} {
		if len(records) > 0 && records[0].ID == id {
			return records[0], nil
		}
	}
	return nil, ErrNotFound
}

// List implements Store.
func (m *Memory) List(_ context.Context, filter Filter, page Page) (records []*Record, more bool, _ error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	small, large := m.small.records, m.large.records
	if page.Before != (ID{}) {
		small, large = m.small.before(page.Before), m.large.before(page.Before)
	}
	for r := range newestFirst(small, large) {
		if !filter.Matches(r.Keys()) {
			continue
		}
		if page.Full() {
			return records, true, nil
		}
		records = append(records, r)
		page.Consume(r)
	}
	return records, false, nil
}

// cursorFormat has the numbers of small and of large records that Tail has passed, including evicted ones.
const cursorFormat = "%d/%d"

// Tail implements Store.
func (m *Memory) Tail(_ context.Context, filter Filter, cursor string, page Page) (TailPage, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	small, large := m.small.added(), m.large.added()
	if cursor != "" {
		if _, err := fmt.Sscanf(cursor, cursorFormat, &small, &large); err != nil {
			return TailPage{}, fmt.Errorf("%q is not a cursor", cursor)
		}
	}
	result := TailPage{Missed: max(0, m.small.evicted-small) + max(0, m.large.evicted-large)}
	small, large = max(small, m.small.evicted), max(large, m.large.evicted)
	for r := range oldestFirst(m.small.records[small-m.small.evicted:], m.large.records[large-m.large.evicted:]) {
		if page.Full() {
			result.More = true
			break
		}
		if r.Size() <= MaxSmallBytes {
			small++
		} else {
			large++
		}
		if filter.Matches(r.Keys()) {
			result.Records = append(result.Records, r)
			page.Consume(r)
		}
	}
	result.Next = fmt.Sprintf(cursorFormat, small, large)
	return result, nil
}

// Start implements Store. Until a record is evicted, the history begins when the store was created.
func (m *Memory) Start(context.Context) (*umpirev1.HistoryStart, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	begins := m.created
	if m.small.evicted > 0 {
		begins = m.small.completeSince
	}
	start := &umpirev1.HistoryStart{Time: timestamppb.New(begins)}
	if m.large.completeSince.After(begins) {
		start.LargeRecords = timestamppb.New(m.large.completeSince)
	}
	return start, nil
}

// Close implements Store.
func (*Memory) Close() {}
