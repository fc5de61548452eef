// Package affinity reads a clusterAffinity, and tests clusters against it.
package affinity

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Affinity is a clusterAffinity that is ready to test. The zero value is an absent one, which selects every cluster.
type Affinity struct {
	present  bool
	names    []string        // sorted
	selector labels.Selector // nil if it has none
}

// Read prepares a clusterAffinity, which may be nil. The error says what is wrong with its labelSelector.
func Read(source *umpirev1.ClusterAffinity) (Affinity, error) { return Reader{}.Read(source) }

// Read is like the function Read, but does not parse a selector that it remembers.
func (r Reader) Read(source *umpirev1.ClusterAffinity) (Affinity, error) {
	a := Affinity{present: source != nil, names: sets.Of(source.GetClusterNames())}
	text := strings.TrimSpace(source.GetLabelSelector())
	if text == "" {
		return a, nil
	}
	selector, err := r.parse(text)
	if err != nil {
		return a, fmt.Errorf("%s is not a selector: %s", prose.Quote(text), prose.Clip(err.Error()))
	}
	a.selector = selector
	return a, nil
}

// LabelKeys lists the keys that its labelSelector tests.
func (a Affinity) LabelKeys() []string {
	if a.selector == nil {
		return nil
	}
	requirements, _ := a.selector.Requirements()
	keys := make([]string, len(requirements))
	for i := range requirements {
		keys[i] = requirements[i].Key()
	}
	return keys
}

// Verdict says whether an Affinity selects a cluster, or why not.
type Verdict int

// The verdicts.
const (
	Selected Verdict = iota
	// Empty means that the affinity has neither names nor a selector, so it selects no cluster.
	Empty
	NotNamed
	LabelsDiffer
)

// Test tests one cluster.
func (a Affinity) Test(name string, clusterLabels map[string]string) Verdict {
	switch {
	case !a.present:
		return Selected
	case len(a.names) == 0 && a.selector == nil:
		return Empty
	case len(a.names) > 0 && !sets.Has(a.names, name):
		return NotNamed
	case a.selector != nil && !a.selector.Matches(labels.Set(clusterLabels)):
		return LabelsDiffer
	default:
		return Selected
	}
}
