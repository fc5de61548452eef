package capacity

// Needs is the positive amounts of one replica's request. A list is faster than a map to test on many clusters.
type Needs []need

type need struct {
	resource string
	amount   int64
}

// Needs lists the resources of which the request takes something.
func (a Amounts) Needs() Needs {
	var needs Needs
	for resource, amount := range a {
		if amount > 0 {
			needs = append(needs, need{resource, amount})
		}
	}
	return needs
}

// Fit returns how many replicas the free resources can hold, up to a limit. A resource that is not listed counts as 0.
func (needs Needs) Fit(free Amounts, limit int64) int64 { return needs.FitBeside(free, nil, limit) }

// FitBeside is Fit in what is left of the free resources after some are taken.
func (needs Needs) FitBeside(free, taken Amounts, limit int64) int64 {
	for _, n := range needs {
		left := max(0, free[n.resource]) - taken[n.resource]
		limit = min(limit, max(0, left)/n.amount)
	}
	return limit
}

// Displaced returns the most replicas that lose their room when some resources are taken.
func (needs Needs) Displaced(taken Amounts) int64 {
	var most int64
	for _, n := range needs {
		if taken[n.resource] > 0 {
			most = max(most, 1+(taken[n.resource]-1)/n.amount)
		}
	}
	return most
}
