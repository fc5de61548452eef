// Package capacity does arithmetic on resources: what a replica needs, what fits, and what is taken.
package capacity

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The resources that have rules of their own.
const (
	CPU  = "cpu"
	Pods = "pods"
)

// Amounts is resources by name: thousandths of a CPU, and whole units of every other resource.
type Amounts map[string]int64

// addTimes adds n times an amount to a resource. A sum that would overflow stays at the largest int64.
// Neither number may be negative.
func (a Amounts) addTimes(resource string, n, amount int64) {
	if amount > 0 && n > (math.MaxInt64-a[resource])/amount {
		a[resource] = math.MaxInt64
		return
	}
	a[resource] += n * amount
}

// Add adds other amounts. It skips a negative one.
func (a Amounts) Add(other Amounts) {
	for resource, amount := range other {
		a.addTimes(resource, 1, max(0, amount))
	}
}

// Above returns by how much each resource is above its amount in other. It is nil if none is.
func (a Amounts) Above(other Amounts) Amounts {
	var extra Amounts
	for resource, amount := range a {
		if amount > other[resource] {
			if extra == nil {
				extra = Amounts{}
			}
			extra[resource] = amount - other[resource]
		}
	}
	return extra
}

// AddReplicas adds what replicas take: their requests, and a pod each.
func (a Amounts) AddReplicas(request Amounts, replicas int64) {
	a.addTimes(Pods, replicas, 1)
	for resource, amount := range request {
		a.addTimes(resource, replicas, max(0, amount))
	}
}

// Format writes an amount of a resource for people.
func Format(resource string, amount int64) string {
	const mebibyte, gibibyte = 1 << 20, 1 << 30
	switch {
	case resource == CPU:
		return fmt.Sprintf("%g", float64(amount)/1000)
	case amount >= 10*gibibyte:
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(amount)/gibibyte), ".0") + "Gi"
	case amount >= mebibyte:
		return fmt.Sprintf("%.0fMi", float64(amount)/mebibyte)
	}
	return strconv.FormatInt(amount, 10)
}
