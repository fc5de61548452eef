package solver

// prices says what the overload of each cluster costs.
type prices struct {
	clusters []cluster
	// perUnit is by cluster and resource. At first, overload costs its share of the fleet's resource.
	perUnit [][]float64
	// fee is an amount of each resource that is added to any overload. Without it, small replicas would go back and
	// forth with a small overload for ever, where only the move of a large one can end it.
	fee []float64
}

const (
	priceRise = 1.5
	// feeWorth is the fee, in typical replicas.
	feeWorth = 0.5
)

// maxPrice is far above any cost of leaving a replica out, and far below the largest float.
const maxPrice = 1e100

func newPrices(f *fleet, typical float64) prices {
	p := prices{clusters: f.clusters, perUnit: make([][]float64, len(f.clusters))}
	for _, whole := range f.whole {
		p.fee = append(p.fee, feeWorth*typical*whole)
		for c := range p.perUnit {
			p.perUnit[c] = append(p.perUnit[c], 1/whole)
		}
	}
	return p
}

// raise raises the price of each resource that a cluster is over. It reports false if one is at the maximum.
func (p prices) raise(c int) bool {
	for r, free := range p.clusters[c].free {
		if free >= 0 {
			continue
		}
		p.perUnit[c][r] *= priceRise
		if p.perUnit[c][r] > maxPrice {
			return false
		}
	}
	return true
}

// saving returns how much the cost of a cluster falls when n replicas of a workload leave.
func (p *prices) saving(w *workload, c int, n int64) float64 {
	var sum float64
	for _, need := range w.needs {
		over := -p.clusters[c].free[need.resource]
		if over <= 0 {
			continue
		}
		amount := float64(min(over, n*need.amount))
		if n*need.amount >= over {
			amount += p.fee[need.resource]
		}
		sum += float64(amount * p.perUnit[c][need.resource])
	}
	return sum
}

// cost returns how much the cost of a cluster rises when n replicas of a workload arrive.
func (p *prices) cost(w *workload, c int, n int64) float64 {
	var sum float64
	for _, need := range w.needs {
		free := p.clusters[c].free[need.resource]
		if n*need.amount <= free {
			continue
		}
		amount := float64(n*need.amount - max(0, free))
		if free >= 0 {
			amount += p.fee[need.resource]
		}
		sum += float64(amount * p.perUnit[c][need.resource])
	}
	return sum
}
