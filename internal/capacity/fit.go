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
func (needs Needs) Fit(free Amounts, limit int64) int64 {
	for _, n := range needs {
		limit = min(limit, max(0, free[n.resource])/n.amount)
	}
	return limit
}
