package state

import (
	"cmp"
	"context"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/google/btree"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// Memory is a Store in one server's memory. When it is full, it evicts the answers that were given longest ago.
type Memory struct {
	maxBytes  int
	retention time.Duration
	since     time.Time

	mu sync.Mutex
	// byKey and byAge hold the same answers.
	byKey, byAge *btree.BTreeG[*Answer]
	bytes        int
	unknown      int64
	evictedUntil time.Time
}

var _ Store = (*Memory)(nil)

// NewMemory makes an empty store.
func NewMemory(maxBytes int, retention time.Duration) *Memory {
	const degree = 32
	return &Memory{
		maxBytes: maxBytes, retention: retention, since: time.Now(),
		byKey: btree.NewG(degree, func(a, b *Answer) bool { return a.compare(b.Key) < 0 }),
		byAge: btree.NewG(degree, isOlder),
	}
}

func isOlder(a, b *Answer) bool {
	if a.Stamp != b.Stamp {
		return a.Stamp.Compare(b.Stamp) < 0
	}
	return a.compare(b.Key) < 0
}

// size estimates the memory that an answer uses in the store.
func (a *Answer) size() int {
	const bytesPerAnswer, bytesPerPlace, bytesPerWaiting, bytesPerUse, bytesPerText = 256, 40, 48, 800, 24
	size := bytesPerAnswer + len(a.Subject) + len(a.Cluster) + bytesPerPlace*cap(a.Places)
	addTexts := func(texts ...string) {
		for _, text := range texts {
			size += bytesPerText + len(text)
		}
	}
	for _, place := range a.Places {
		size += len(place.Workload) + len(place.Cluster)
	}
	for _, waiting := range a.Waiting {
		size += bytesPerWaiting + len(waiting.Workload)
		addTexts(waiting.Resources...)
	}
	for _, use := range a.Uses {
		size += bytesPerUse + len(use.GetName())
		for _, amounts := range []map[string]string{use.GetUsed(), use.GetFree()} {
			for resource, amount := range amounts {
				addTexts(resource, amount)
			}
		}
	}
	addTexts(a.Actions...)
	return size
}

// Put implements Store.
func (m *Memory) Put(_ context.Context, answers []*Answer) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, answer := range answers {
		if answer.size() > m.maxBytes/2 { // it would evict most other subjects
			answer = &Answer{Key: answer.Key, Stamp: answer.Stamp, DecisionID: answer.DecisionID, Unknown: true}
		}
		m.put(answer)
	}
	m.trim()
	return nil
}

func (m *Memory) put(answer *Answer) {
	kept, found := m.byKey.Get(answer)
	if !found {
		m.add(answer)
		return
	}
	latest := Latest(kept, answer)
	m.remove(kept)
	m.add(latest)
	if latest.Digest != kept.Digest {
		for _, departure := range latest.DeparturesFrom(kept.clusters()) {
			m.put(departure)
		}
	}
}

func (m *Memory) add(a *Answer) {
	m.byKey.ReplaceOrInsert(a)
	m.byAge.ReplaceOrInsert(a)
	m.bytes += a.size()
	if a.Unknown {
		m.unknown++
	}
}

func (m *Memory) remove(a *Answer) {
	m.byKey.Delete(a)
	m.byAge.Delete(a)
	m.bytes -= a.size()
	if a.Unknown {
		m.unknown--
	}
}

// trim removes the answers that have expired, and then those that do not fit.
func (m *Memory) trim() {
	cutoff := time.Now().Add(-m.retention)
	for {
		oldest, found := m.byAge.Min()
		if !found || m.bytes <= m.maxBytes && !oldest.Stamp.Time().Before(cutoff) {
			break
		}
		m.remove(oldest)
		if oldest.Stamp.Time().After(m.evictedUntil) {
			m.evictedUntil = oldest.Stamp.Time()
		}
	}
	if m.evictedUntil.Before(cutoff) {
		m.evictedUntil = time.Time{} // all that was evicted would have expired by now
	}
}

// snapshot returns the answers by key. Reading them needs no lock, because the tree is copied on write.
func (m *Memory) snapshot() *btree.BTreeG[*Answer] {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trim()
	return m.byKey.Clone()
}

// Forget implements Store.
func (m *Memory) Forget(_ context.Context, subject string, _ store.ID) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trim()
	var found []*Answer
	m.byKey.AscendGreaterOrEqual(&Answer{Key: Key{Subject: subject}}, func(a *Answer) bool {
		if a.Subject == subject {
			found = append(found, a)
		}
		return a.Subject == subject
	})
	for _, answer := range found {
		m.remove(answer)
	}
	return len(found) > 0, nil
}

// Gaps implements Store.
func (m *Memory) Gaps(context.Context) (Gaps, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trim()
	return Gaps{Since: m.since, EvictedUntil: m.evictedUntil, Unknown: m.unknown}, nil
}

// List implements Store.
func (m *Memory) List(_ context.Context, f Filter, after Position, limit int) ([]*umpirev1.PlacementRow, error) {
	var rows []*umpirev1.PlacementRow
	first := &Answer{Key: Key{Subject: after.Subject, Kind: after.Kind}}
	m.snapshot().AscendGreaterOrEqual(first, func(a *Answer) bool {
		if !f.mayMatch(a.Key) {
			return true
		}
		for _, place := range a.placesAfter(after) {
			if len(rows) < limit && f.matches(a.Subject, place) {
				rows = append(rows, a.Row(place))
			}
		}
		return len(rows) < limit
	})
	return rows, nil
}

func (a *Answer) placesAfter(after Position) []decision.Place {
	if a.Subject != after.Subject || a.Kind != after.Kind {
		return a.Places
	}
	last := decision.Place{Workload: after.Workload, Cluster: after.Cluster}
	return a.Places[sort.Search(len(a.Places), func(i int) bool { return comparePlaces(a.Places[i], last) > 0 }):]
}

// mayMatch rules out most answers without looking at their places. A row's subject starts with its answer's.
func (f Filter) mayMatch(key Key) bool {
	return cmp.Or(f.Kind, key.Kind) == key.Kind &&
		(f.Subject == "" || strings.HasPrefix(f.Subject, key.Subject)) &&
		(strings.HasPrefix(key.Subject, f.SubjectPrefix) || strings.HasPrefix(f.SubjectPrefix, key.Subject))
}

func (f Filter) matches(subject string, place decision.Place) bool {
	if f.Cluster != "" && f.Cluster != place.Cluster {
		return false
	}
	rowSubject := RowSubject(subject, place.Workload)
	return (f.Subject == "" || f.Subject == subject || f.Subject == rowSubject) &&
		strings.HasPrefix(rowSubject, f.SubjectPrefix)
}
