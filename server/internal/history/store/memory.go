package store

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// Memory keeps the newest records that fit in a number of bytes. It has one writer, whose ids always rise.
type Memory struct {
	maxBytes int

	mu      sync.RWMutex
	records []*Record
	bytes   int
}

// NewMemory returns an empty store.
func NewMemory(maxBytes int) *Memory { return &Memory{maxBytes: maxBytes} }

// Write implements Store.
func (m *Memory) Write(_ context.Context, records []*Record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range records {
		if r.ID.Compare(m.newestID()) <= 0 {
			continue // this is a retry
		}
		m.records = append(m.records, r)
		m.bytes += r.Size()
		for m.bytes > m.maxBytes {
			m.bytes -= m.records[0].Size()
			m.records[0] = nil // so that it can be freed
			m.records = m.records[1:]
		}
	}
	return nil
}

// newestID is zero if the store is empty.
func (m *Memory) newestID() ID {
	if len(m.records) == 0 {
		return ID{}
	}
	return m.records[len(m.records)-1].ID
}

// search returns the index of the first record with this id or a greater one.
func (m *Memory) search(id ID) (index int, found bool) {
	return slices.BinarySearchFunc(m.records, id, func(r *Record, id ID) int { return r.ID.Compare(id) })
}

// Get implements Store.
func (m *Memory) Get(_ context.Context, id ID) (*Record, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if i, found := m.search(id); found {
		return m.records[i], nil
	}
	return nil, ErrNotFound
}

// List implements Store.
func (m *Memory) List(_ context.Context, filter Filter, page Page) (records []*Record, more bool, _ error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	end := len(m.records)
	if page.Before != (ID{}) {
		end, _ = m.search(page.Before)
	}
	for _, r := range slices.Backward(m.records[:end]) {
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

// Tail implements Store. Its cursor is the last id that it looked at.
func (m *Memory) Tail(_ context.Context, filter Filter, cursor string, page Page) ([]*Record, string, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if cursor == "" {
		return nil, m.newestID().String(), nil
	}
	last, ok := ParseID(cursor)
	if !ok {
		return nil, "", fmt.Errorf("%q is not a cursor", cursor)
	}
	start, found := m.search(last)
	if found {
		start++
	}
	var records []*Record
	for _, r := range m.records[start:] {
		if page.Full() {
			break
		}
		last = r.ID
		if filter.Matches(r.Keys()) {
			records = append(records, r)
			page.Consume(r)
		}
	}
	return records, last.String(), nil
}

// Close implements Store.
func (*Memory) Close() {}
