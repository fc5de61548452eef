package override

import (
	"cmp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/karmada/match"
)

// Set is all the override policies of a control plane, by namespace and sorted by name.
// The cluster-wide ones are under "".
type Set map[string][]*Policy

// NewSet takes policies in any order.
func NewSet(policies []*Policy) Set {
	s := Set{}
	for _, p := range slices.SortedFunc(slices.Values(policies), comparePolicies) {
		s[p.namespace] = append(s[p.namespace], p)
	}
	return s
}

func comparePolicies(a, b *Policy) int {
	return cmp.Or(strings.Compare(a.namespace, b.namespace), strings.Compare(a.name, b.name))
}

// Selection is the override policies of one resource.
type Selection struct {
	// ClusterWide and Namespaced select the resource as it is given. They apply in this order.
	ClusterWide, Namespaced []*Policy
	// Affected is the policies of its namespace whose selectors test something that ClusterWide may change.
	Affected []*Policy

	set Set
	// selectAgain says that Namespaced may be wrong after ClusterWide is applied.
	selectAgain bool
	// edits is of every policy that may apply.
	edits selectorEdits
}

// MayResize reports whether the policies may change a workload's replicas, or what one replica requests.
func (s *Selection) MayResize() bool { return s.edits.size }

// For finds the policies that select a resource. It returns nil if there are none.
func (s Set) For(r *match.Resource) *Selection {
	clusterWide := selectPolicies(s[""], r)
	namespaced := selectPolicies(s.namespaced(r), r)
	if len(clusterWide)+len(namespaced) == 0 {
		return nil
	}
	var edits selectorEdits
	for _, p := range clusterWide {
		edits.include(p.edits)
	}
	selection := &Selection{ClusterWide: clusterWide, Namespaced: namespaced, set: s}
	for _, p := range s.namespaced(r) {
		if edits.mayAffect(p.selectors, r) {
			selection.Affected = append(selection.Affected, p)
		}
	}
	selection.selectAgain = edits.identity || len(selection.Affected) > 0
	selection.edits = edits
	for _, p := range slices.Concat(namespaced, selection.Affected) {
		selection.edits.include(p.edits)
	}
	return selection
}

func (s Set) namespaced(r *match.Resource) []*Policy {
	if r.Namespace == "" {
		return nil
	}
	return s[r.Namespace]
}

// selectPolicies returns the policies that select a resource, least specific first. No selectors selects everything.
func selectPolicies(policies []*Policy, r *match.Resource) []*Policy {
	var bySpecificity [match.ByName + 1][]*Policy
	for _, p := range policies {
		specificity := match.ByKind
		if len(p.selectors) > 0 {
			specificity = p.selectors.Match(r)
		}
		if specificity != match.None {
			bySpecificity[specificity] = append(bySpecificity[specificity], p)
		}
	}
	return slices.Concat(bySpecificity[:]...)
}
