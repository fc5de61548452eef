package admission

// A peer is one network connection, named by its remote address. The rules here keep a peer that is paused,
// or that reads slowly, from stopping the others. The peer "" is the server itself, and has no limit of its own.

import (
	"slices"
	"sync/atomic"
)

// peerLimit counts what each peer uses of one queue, whose lock guards it.
type peerLimit struct {
	limit int
	used  amounts
	// excess is the sum of what the peers use beyond the limit.
	excess int
	// full lists the peers that have reached the limit. Other queues read it without the lock.
	full atomic.Pointer[[]string]
}

// amounts has an entry for each peer whose amount is not 0.
type amounts map[string]int

func (a amounts) add(peer string, change int) {
	a[peer] += change
	if a[peer] == 0 {
		delete(a, peer)
	}
}

// limitPeers makes a peer that uses this amount wait, while the calls of other peers pass it.
func (q *Queue) limitPeers(limit int) {
	q.peers = &peerLimit{limit: limit, used: amounts{}}
	q.gate = q.peers
}

// limitPeersAt makes a peer that uses this amount wait in other queues instead. It is for amounts that are known
// only after they are in use, and can be of any size. So a peer's excess does not count against the other peers.
func (q *Queue) limitPeersAt(limit int, gated ...*Queue) {
	q.peers = &peerLimit{limit: limit, used: amounts{}}
	q.gated = gated
	for _, other := range gated {
		other.gate = q.peers
	}
}

func (p *peerLimit) count(peer string, change int) {
	if p == nil || peer == "" {
		return
	}
	before := p.used[peer]
	after := before + change
	p.used.add(peer, change)
	p.excess += max(after-p.limit, 0) - max(before-p.limit, 0)
	if isFull := after >= p.limit; isFull != (before >= p.limit) {
		full := slices.DeleteFunc(slices.Clone(p.fullPeers()), func(other string) bool { return other == peer })
		if isFull {
			full = append(full, peer)
		}
		p.full.Store(&full)
	}
}

func (p *peerLimit) fullPeers() []string {
	if p == nil || p.full.Load() == nil {
		return nil
	}
	return *p.full.Load()
}

// mustWait reports whether a peer has to give something back before its next call may run.
func (q *Queue) mustWait(peer string) bool { return slices.Contains(q.gate.fullPeers(), peer) }

// wantedBefore is the amount that waiting calls will take before a call of this peer that arrives now.
func (q *Queue) wantedBefore(peer string) int {
	wanted := q.wanted
	for _, full := range q.gate.fullPeers() {
		if full != peer {
			wanted -= q.wantedBy[full]
		}
	}
	return wanted
}
