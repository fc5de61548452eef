package split

import "slices"

// kind is a way to change one target, on its way from its start to its best count.
type kind int

const (
	gain kind = iota
	undoLoss
	loss
	undoGain
	kinds
)

// sign is 1 for a kind that adds replicas, and -1 for one that removes them.
func (k kind) sign() int64 {
	if k == gain || k == undoLoss {
		return 1
	}
	return -1
}

// An exchange adds replicas to one target and removes as many from another. These are its four kinds.
const (
	move = iota
	undoMove
	otherGain
	otherLoss
)

var exchangeKinds = [...][2]kind{
	move: {gain, loss}, undoMove: {undoLoss, undoGain}, otherGain: {gain, undoGain}, otherLoss: {undoLoss, loss},
}

// exchange is a step that adds and a step that removes. Both are nil if there is no such exchange.
type exchange struct{ add, remove *step }

// mover is a target whose best count is not its start.
type mover struct {
	// index is its place in the request, and leaf its place in the tournaments of its domain.
	index, leaf int32
	// steps has one that adds, and one that removes.
	steps [2]step
}

// kinds returns the kinds of its two steps.
func (m *mover) kinds() [2]kind {
	if m.steps[0].isGainer {
		return exchangeKinds[otherGain]
	}
	return exchangeKinds[otherLoss]
}

// exchanger improves an answer and keeps its number of moves.
//
// The problem is a flow of least cost, from the losses through their domains to the gains. A flow is the best one
// if no cycle lowers its cost. Here a cycle is another gain, another loss, or a move with the undoing of a move.
// Each exchange is of size replicas. The size doubles while that helps, and then halves down to 1, so the work grows
// with the logarithm of the first error. The last round has size 1, so the result is exact.
type exchanger struct {
	*nested
	start, best []int64
	size        int64
	sums        []int64 // of each domain
	movers      []mover
	// inside finds the cheapest step of each kind in each domain. It ignores the domain's range and weight.
	inside [][kinds]tournament[*step]
	// crossing is the same steps when they also change the domain's sum, and across finds the cheapest of those.
	crossing [][kinds]step
	across   [kinds]tournament[*step]
	// within finds the cheapest exchange of each kind that stays in one domain.
	within [len(exchangeKinds)]tournament[exchange]
}

// improve makes the assigned answer the best of those that are as many moves from start.
func (n *nested) improve(start, best []int64) {
	e := n.newExchanger(start, best)
	e.setSize(1)
	if !e.improveOnce() {
		return
	}
	// A guess is often only a few exchanges from the answer. So each size gets a few before it doubles.
	const triesBeforeDoubling = 8
	for tries := 1; e.improveOnce(); tries++ {
		if tries%triesBeforeDoubling == 0 {
			e.setSize(e.size * 2)
		}
	}
	for e.size > 1 {
		e.setSize(e.size / 2)
		for improved := true; improved; {
			improved = e.improveOnce()
		}
	}
}

func (n *nested) newExchanger(start, best []int64) *exchanger {
	domains := len(n.limits.Domains)
	e := &exchanger{
		nested: n, start: start, best: best,
		sums:     make([]int64, domains),
		inside:   make([][kinds]tournament[*step], domains),
		crossing: make([][kinds]step, domains),
	}
	counts := e.findMovers()
	// Each mover has two leaves. Each domain has a leaf in across, and a spare one so that no tournament is empty.
	stepNodes := make([]*step, 2*(2*len(e.movers)+2*int(kinds)*domains))
	take := func(count int32) tournament[*step] {
		nodes := stepNodes[:2*count]
		stepNodes = stepNodes[2*count:]
		return nodes
	}
	for k := range kinds {
		e.across[k] = take(int32(domains))
		for d := range domains {
			e.inside[d][k] = take(max(1, counts[d][k]))
		}
	}
	for x := range e.within {
		e.within[x] = make(tournament[exchange], 2*domains)
	}
	for i, d := range n.limits.DomainOf {
		e.sums[d] += n.assigned[i]
	}
	return e
}

// findMovers sets e.movers, and returns how many steps of each kind each domain has.
func (e *exchanger) findMovers() [][kinds]int32 {
	counts := make([][kinds]int32, len(e.limits.Domains))
	e.movers = make([]mover, 0, len(e.grouped))
	seed := tieHash(0, e.Key)
	for _, s := range e.grouped {
		i := s.index
		if e.best[i] == e.start[i] {
			continue
		}
		base := step{target: &e.Targets[i], mover: int32(len(e.movers)), isGainer: e.best[i] > e.start[i], seed: seed}
		base.own.weight = s.weight
		m := mover{index: int32(i), steps: [2]step{base, base}}
		count := &counts[e.limits.DomainOf[i]]
		for _, k := range m.kinds() {
			m.leaf = count[k]
			count[k]++
		}
		e.movers = append(e.movers, m)
	}
	return counts
}

// setSize prices every step again.
func (e *exchanger) setSize(size int64) {
	e.size = size
	for i := range e.movers {
		m := &e.movers[i]
		for _, k := range m.kinds() {
			*e.inside[e.limits.DomainOf[m.index]][k].leaf(int(m.leaf)) = e.price(m, k)
		}
	}
	for d := range e.inside {
		for k := range kinds {
			e.inside[d][k].playAll(cheaperStep)
			*e.across[k].leaf(d) = e.priceCrossing(d, k)
		}
		for x := range e.within {
			*e.within[x].leaf(d) = pair(&e.inside[d], x)
		}
	}
	for k := range kinds {
		e.across[k].playAll(cheaperStep)
	}
	for x := range e.within {
		e.within[x].playAll(cheaperExchange)
	}
}

// price returns a step of the mover, or nil if it cannot take it.
func (e *exchanger) price(m *mover, k kind) *step {
	i := m.index
	after := e.assigned[i] + k.sign()*e.size
	if after < min(e.start[i], e.best[i]) || after > max(e.start[i], e.best[i]) {
		return nil
	}
	s := &m.steps[(1-k.sign())/2]
	s.own.count = k.sign() * (e.assigned[i] + after)
	return s
}

// priceCrossing returns the cheapest step of a kind that changes a domain's sum, or nil if there is none.
func (e *exchanger) priceCrossing(d int, k kind) *step {
	cheapest := e.inside[d][k].winner()
	after := e.sums[d] + k.sign()*e.size
	if cheapest == nil || e.limits.Domains[d].clamp(after) != after {
		return nil
	}
	s := &e.crossing[d][k]
	*s = *cheapest
	if e.limits.isWeighted {
		s.domain = ratio{k.sign() * (e.sums[d] + after), e.limits.facts[d].Weight}
	}
	return s
}

// pair makes an exchange of kind x from the cheapest steps.
func pair(steps *[kinds]tournament[*step], x int) exchange {
	add, remove := steps[exchangeKinds[x][0]].winner(), steps[exchangeKinds[x][1]].winner()
	if add == nil || remove == nil {
		return exchange{}
	}
	return exchange{add, remove}
}

// cheapest returns the cheapest exchange of kind x. If the cheapest steps across domains are in one domain,
// their price is too high. But then the exchange within that domain has the right one, and wins.
func (e *exchanger) cheapest(x int) exchange {
	return cheaperExchange(e.within[x].winner(), pair(&e.across, x))
}

// improveOnce applies one cycle that lowers the cost, and reports whether there was one.
func (e *exchanger) improveOnce() bool {
	other := cheaperExchange(e.cheapest(otherGain), e.cheapest(otherLoss))
	if other.add != nil && costSign([]*step{other.add, other.remove}, nil) < 0 {
		e.apply(other.add, other.remove)
		return true
	}
	// These two cannot need the same room in a domain. If they did, an exchange above would lower the cost.
	do, undo := e.cheapest(move), e.cheapest(undoMove)
	if do.add == nil || undo.add == nil || costSign([]*step{do.add, do.remove, undo.add, undo.remove}, nil) >= 0 {
		return false
	}
	e.apply(do.add, do.remove, undo.add, undo.remove)
	return true
}

func (e *exchanger) apply(steps ...*step) {
	// Pricing overwrites the steps, so read them all first.
	movers := make([]*mover, 0, mostSteps)
	for _, s := range steps {
		m := &e.movers[s.mover]
		e.assigned[m.index] += s.sign() * e.size
		e.sums[e.limits.DomainOf[m.index]] += s.sign() * e.size
		movers = append(movers, m)
	}
	for _, m := range movers {
		d := e.limits.DomainOf[m.index]
		for _, k := range m.kinds() {
			e.inside[d][k].set(int(m.leaf), e.price(m, k), cheaperStep)
		}
	}
	domains := make([]int, 0, mostSteps)
	for _, m := range movers {
		d := e.limits.DomainOf[m.index]
		if slices.Contains(domains, d) {
			continue
		}
		domains = append(domains, d)
		for k := range kinds {
			e.across[k].set(d, e.priceCrossing(d, k), cheaperStep)
		}
		for x := range e.within {
			e.within[x].set(d, pair(&e.inside[d], x), cheaperExchange)
		}
	}
}
