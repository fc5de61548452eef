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
	// steps has two for each place in grouped: one that adds, and one that removes.
	steps [][2]step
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
	targets, domains := len(n.grouped), len(n.limits.Domains)
	e := &exchanger{
		nested: n, start: start, best: best,
		sums:     make([]int64, domains),
		steps:    make([][2]step, targets),
		inside:   make([][kinds]tournament[*step], domains),
		crossing: make([][kinds]step, domains),
	}
	stepNodes := make([]*step, 2*int(kinds)*(targets+domains))
	take := func(count int) tournament[*step] {
		nodes := stepNodes[:2*count]
		stepNodes = stepNodes[2*count:]
		return nodes
	}
	for k := range kinds {
		e.across[k] = take(domains)
		for d := range domains {
			e.inside[d][k] = take(len(n.members(d)))
		}
	}
	for x := range e.within {
		e.within[x] = make(tournament[exchange], 2*domains)
	}
	seed := tieHash(0, n.Key)
	for place, s := range n.grouped {
		t := &n.Targets[s.index]
		e.sums[n.limits.DomainOf[s.index]] += n.assigned[s.index]
		base := step{target: t, place: place, isGainer: best[s.index] > start[s.index], seed: seed}
		base.own.weight = s.weight
		e.steps[place] = [2]step{base, base}
	}
	return e
}

// setSize prices every step again.
func (e *exchanger) setSize(size int64) {
	e.size = size
	for d := range e.inside {
		for place := e.starts[d]; place < e.starts[d+1]; place++ {
			for _, k := range e.kindsAt(place) {
				*e.inside[d][k].leaf(place - e.starts[d]) = e.price(place, k)
			}
		}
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

func (e *exchanger) kindsAt(place int) [2]kind {
	if e.steps[place][0].isGainer {
		return exchangeKinds[otherGain]
	}
	return exchangeKinds[otherLoss]
}

// price returns a step of the target at this place, or nil if the target cannot take it.
func (e *exchanger) price(place int, k kind) *step {
	i := e.grouped[place].index
	after := e.assigned[i] + k.sign()*e.size
	if after < min(e.start[i], e.best[i]) || after > max(e.start[i], e.best[i]) {
		return nil
	}
	s := &e.steps[place][(1-k.sign())/2]
	s.sign = k.sign()
	s.own.count = s.sign * (e.assigned[i] + after)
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
		s.domain = ratio{s.sign * (e.sums[d] + after), e.limits.facts[d].Weight}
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
	places := make([]int, 0, mostSteps)
	for _, s := range steps {
		i := e.grouped[s.place].index
		e.assigned[i] += s.sign * e.size
		e.sums[e.limits.DomainOf[i]] += s.sign * e.size
		places = append(places, s.place)
	}
	for _, place := range places {
		d := e.limits.DomainOf[e.grouped[place].index]
		for _, k := range e.kindsAt(place) {
			e.inside[d][k].set(place-e.starts[d], e.price(place, k), cheaperStep)
		}
	}
	domains := make([]int, 0, mostSteps)
	for _, place := range places {
		d := e.limits.DomainOf[e.grouped[place].index]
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
