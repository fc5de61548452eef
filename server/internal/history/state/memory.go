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
	retention time.Duration
	since     time.Time

	mu sync.Mutex
	// Refusals have their own room, so that no number of them evicts a row. None is older than its subject's answer.
	answers, refusals *pool
}

var _ Store = (*Memory)(nil)

// NewMemory makes an empty store.
func NewMemory(maxBytes int, retention time.Duration) *Memory {
	refusalBytes := maxBytes / 16
	return &Memory{
		retention: retention, since: time.Now(),
		answers: newPool(maxBytes - refusalBytes), refusals: newPool(refusalBytes),
	}
}

// size estimates the memory that an answer uses in the store.
func (a *Answer) size() int {
	const bytesPerAnswer, bytesPerPlace, bytesPerWaiting, bytesPerUse, bytesPerText = 288, 40, 48, 800, 24
	size := bytesPerAnswer + len(a.Subject) + len(a.Cluster) + len(a.Cause) + bytesPerPlace*cap(a.Places)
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
	addTexts(a.Warnings...)
	return size
}

// Put implements Store.
func (m *Memory) Put(_ context.Context, answers []*Answer) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, answer := range answers {
		if answer.size() > m.answers.maxBytes/2 { // it would evict most other subjects
			answer = &Answer{
				Key: answer.Key, Stamp: answer.Stamp, DecisionID: answer.DecisionID,
				Cause: answer.Cause, Warnings: answer.Warnings, Unknown: true,
			}
		}
		m.put(answer)
	}
	m.trim()
	return nil
}

func (m *Memory) put(answer *Answer) {
	if answer.isRefusal() {
		if last := m.answers.get(answer.ofAnswer()); last == nil || isOlder(last, answer) {
			m.refusals.put(answer)
		}
		return
	}
	kept, latest := m.answers.put(answer)
	if refusal := m.refusals.get(answer.ofRefusal()); refusal != nil && isOlder(refusal, latest) {
		m.refusals.remove(refusal)
	}
	if kept != nil && latest.Digest != kept.Digest {
		for _, departure := range latest.DeparturesFrom(kept.clusters()) {
			m.answers.put(departure)
		}
	}
}

func (m *Memory) trim() {
	cutoff := time.Now().Add(-m.retention)
	m.answers.trim(cutoff)
	m.refusals.trim(cutoff)
}

// snapshot returns the answers by key. Reading them needs no lock, because the tree is copied on write.
func (m *Memory) snapshot() *btree.BTreeG[*Answer] {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trim()
	return m.answers.byKey.Clone()
}

// Forget implements Store.
func (m *Memory) Forget(_ context.Context, key Key, _ store.ID) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trim()
	return m.answers.forget(key)+m.refusals.forget(key) > 0, nil
}

// Gaps implements Store.
func (m *Memory) Gaps(context.Context) (Gaps, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trim()
	return Gaps{
		Since: m.since, Unknown: m.answers.unknown,
		EvictedUntil: m.answers.evictedUntil, RefusalsEvictedUntil: m.refusals.evictedUntil,
	}, nil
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
