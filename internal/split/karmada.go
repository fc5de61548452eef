package split

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/notes"
)

// Duplicate is Karmada's Duplicated. Every target gets the total. It reads no field.
type Duplicate struct{}

func (Duplicate) assign(j job) error {
	for i := range j.assigned {
		j.assigned[i] = j.Total
		if j.Explain {
			j.explain(i, codeDuplicated, "every target gets the whole total")
		}
	}
	return nil
}

// StaticWeight is Karmada's split by static weights. It reads only Weight.
// If every weight is 0, the targets are equal.
type StaticWeight struct{}

func (StaticWeight) assign(j job) error {
	const basis = "its weight is"
	if shares := j.dropZeroWeights(j.newShares(), codeNoWeight, basis); len(shares) > 0 {
		j.addByWeight(shares, j.Total, basis)
		return nil
	}
	shares := j.newShares()
	for i := range shares {
		shares[i].weight = 1
	}
	j.addByWeight(shares, j.Total, "every weight is 0 and counts as")
	return nil
}

// dropZeroWeights removes the shares that can get nothing, and explains them with this code.
// The basis says what a weight stands for, as in "its free capacity is".
func (j *job) dropZeroWeights(shares []share, code notes.Code, basis string) []share {
	return slices.DeleteFunc(shares, func(s share) bool {
		if s.weight == 0 && j.Explain {
			j.explain(s.index, code, "%s 0", basis)
		}
		return s.weight == 0
	})
}

// addByWeight adds count replicas to the shares' targets by Webster's method, with Karmada's tie-break:
// first the share that has fewer replicas, then by name, in a direction that depends on the key.
func (j *job) addByWeight(shares []share, count int64, basis string) {
	direction := 1
	firstName := "smallest"
	if j.Key != "" && karmadaHash(j.Key)%2 == 1 {
		direction = -1
		firstName = "greatest"
	}
	targets := j.Targets // so that the closure does not move the job to the heap
	apportion(shares, count, func(a, b replica) int {
		if a.held != b.held {
			return cmp.Compare(a.held, b.held)
		}
		return direction * strings.Compare(targets[a.index].Name, targets[b.index].Name)
	})
	if j.Explain {
		j.explainWeights(shares, count, basis, firstName)
	}
	for _, s := range shares {
		j.assigned[s.index] += s.assigned
	}
}

// explainWeights explains shares that are not yet added to j.assigned.
func (j *job) explainWeights(shares []share, count int64, basis, firstName string) {
	var totalWeight float64
	largestByWeight := map[int64]int64{}
	for _, s := range shares {
		totalWeight += float64(s.weight)
		largestByWeight[s.weight] = max(largestByWeight[s.weight], s.assigned)
	}
	for _, s := range shares {
		exact := float64(count) * float64(s.weight) / totalWeight
		text := fmt.Sprintf("%s %d, so its share of the %d to assign is %s", basis, s.weight, count, decimal(exact))
		if kept := j.assigned[s.index]; kept > 0 {
			text = fmt.Sprintf("it keeps its %d; %s", kept, text)
		}
		if s.assigned < largestByWeight[s.weight] {
			text += "; with this key, a tie goes to the " + firstName + " name"
		}
		j.reasons[s.index] = reason{codeShare, text}
	}
}
