package state

import (
	"time"

	"github.com/google/btree"
)

// pool holds answers within a number of bytes. It is not safe for concurrent use.
type pool struct {
	// byKey and byAge hold the same answers.
	byKey, byAge    *btree.BTreeG[*Answer]
	bytes, maxBytes int
	unknown         int64
	evictedUntil    time.Time
}

func newPool(maxBytes int) *pool {
	const degree = 32
	return &pool{
		maxBytes: maxBytes,
		byKey:    btree.NewG(degree, func(a, b *Answer) bool { return a.compare(b.Key) < 0 }),
		byAge:    btree.NewG(degree, isOlder),
	}
}

func isOlder(a, b *Answer) bool {
	if a.Stamp != b.Stamp {
		return a.Stamp.Compare(b.Stamp) < 0
	}
	return a.compare(b.Key) < 0
}

// get returns nil if the key has no answer.
func (p *pool) get(key Key) *Answer {
	if p.bytes == 0 {
		return nil
	}
	answer, _ := p.byKey.Get(&Answer{Key: key})
	return answer
}

// put returns the answer that was there, or nil, and the one that is there now.
func (p *pool) put(answer *Answer) (kept, latest *Answer) {
	// The given answer is nearly always the latest, so the tree is searched only once.
	kept, found := p.byKey.ReplaceOrInsert(answer)
	if found {
		p.uncount(kept)
	}
	latest = Latest(kept, answer)
	if latest != answer {
		p.byKey.ReplaceOrInsert(latest)
	}
	p.byAge.ReplaceOrInsert(latest)
	p.bytes += latest.size()
	if latest.Unknown {
		p.unknown++
	}
	return kept, latest
}

func (p *pool) remove(a *Answer) {
	p.byKey.Delete(a)
	p.uncount(a)
}

// uncount is for an answer that byKey no longer has.
func (p *pool) uncount(a *Answer) {
	p.byAge.Delete(a)
	p.bytes -= a.size()
	if a.Unknown {
		p.unknown--
	}
}

// trim removes the answers from before a time, and then the oldest of those that do not fit.
func (p *pool) trim(cutoff time.Time) {
	for {
		oldest, found := p.byAge.Min()
		if !found || p.bytes <= p.maxBytes && !oldest.Stamp.Time().Before(cutoff) {
			break
		}
		p.remove(oldest)
		if oldest.Stamp.Time().After(p.evictedUntil) {
			p.evictedUntil = oldest.Stamp.Time()
		}
	}
	if p.evictedUntil.Before(cutoff) {
		p.evictedUntil = time.Time{} // all that was evicted would have expired by now
	}
}

// forget returns the number of answers that it removes.
func (p *pool) forget(key Key) int {
	var found []*Answer
	p.byKey.AscendGreaterOrEqual(&Answer{Key: Key{Subject: key.Subject}}, func(a *Answer) bool {
		if key.covers(a.Key) {
			found = append(found, a)
		}
		return a.Subject == key.Subject
	})
	for _, answer := range found {
		p.remove(answer)
	}
	return len(found)
}
