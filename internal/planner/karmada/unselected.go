package karmada

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxNearestPolicies is how many policies an explanation names.
const maxNearestPolicies = 3

// unselected is an object that no policy places. Its item only says why.
type unselected struct {
	*manifest.Object
	hub *hub
}

// Plan implements fleet.Unit.
func (u unselected) Plan(ctx context.Context, _ *fleet.Scenario) ([]*fleet.Item, error) {
	item := fleet.NewItem(systemName, umpirev1.PlanAnswer_PLAN_ANSWER_CLUSTERS, u.APIVersion, u.Key)
	log := notes.Log{Explaining: true}
	if code, reason := u.hub.whySkipped(u.Object); reason != "" {
		log.Explainf(code, u.String(), "It is placed nowhere, whatever selects it: %s.", reason)
	} else {
		u.explainMisses(&log)
	}
	item.AddNotes(&log)
	return []*fleet.Item{item}, ctx.Err()
}

func (u unselected) explainMisses(log *notes.Log) {
	var misses []miss
	for _, p := range slices.Concat(u.hub.policies.all, u.hub.policies.deleting) {
		var nearest []miss
		for i := range p.selectors {
			nearest = append(nearest, miss{p, &p.selectors[i], u.Object})
		}
		if len(nearest) > 0 {
			misses = append(misses, slices.MinFunc(nearest, compareMisses))
		}
	}
	slices.SortStableFunc(misses, compareMisses)
	log.Explainf(fleet.NoPolicy, u.String(), "It is placed nowhere: no policy selects it (%d tried).", len(misses))
	for _, m := range misses[:min(len(misses), maxNearestPolicies)] {
		log.Explainf(policyMissed, m.policy.Name, "%s does not select it: %s.", m.policy.Key, m)
	}
}

// selectorTest is one of the tests that an object must pass to be selected.
type selectorTest int

const (
	deletionTest selectorTest = iota
	kindTest
	versionTest
	namespaceTest
	nameTest
	labelTest
	selectorTestCount
)

// miss is a selector of a policy, and an object that it does not select.
type miss struct {
	policy   *policy
	selector *match.Selector
	object   *manifest.Object
}

func (m miss) fails(test selectorTest) bool {
	s, o := m.selector, m.object
	isOther := func(wanted, own string) bool { return wanted != "" && wanted != own }
	return [selectorTestCount]bool{
		deletionTest:  m.policy.Deleting(),
		kindTest:      s.Kind != o.Kind,
		versionTest:   s.APIVersion != o.APIVersion,
		namespaceTest: isOther(m.policy.Namespace, o.Namespace) || isOther(s.Namespace, o.Namespace),
		nameTest:      isOther(s.Name, o.Name),
		labelTest:     test == labelTest && s.Labels != nil && !s.Labels.Matches(labels.Set(o.Meta.Labels)),
	}[test]
}

// distance counts two for each failed test, and one if it is probably a slip. A wholly other kind counts more.
func (m miss) distance() int {
	var sum int
	for test := range selectorTestCount {
		switch {
		case !m.fails(test):
		case m.isSlip(test):
			sum++
		case test == kindTest:
			sum += 5
		default:
			sum += 2
		}
	}
	return sum
}

func compareMisses(a, b miss) int { return cmp.Compare(a.distance(), b.distance()) }

// isSlip reports whether a failed test suggests that the selector is meant for the object.
func (m miss) isSlip(test selectorTest) bool {
	s, o := m.selector, m.object
	isClose := func(wanted, own string) bool {
		return strings.Contains(wanted, "*") || strings.EqualFold(wanted, own) || prose.TypoOf(wanted, []string{own}) != ""
	}
	switch test {
	case kindTest:
		return isClose(s.Kind, o.Kind)
	case nameTest:
		return isClose(s.Name, o.Name)
	case namespaceTest:
		return s.Name == o.Name
	case labelTest:
		isOtherValue := func(r labels.Requirement) bool { return labels.Set(o.Meta.Labels).Has(r.Key()) }
		return slices.ContainsFunc(m.failedRequirements(), isOtherValue)
	default:
		return true
	}
}

func (m miss) failedRequirements() []labels.Requirement {
	all, _ := m.selector.Labels.Requirements()
	return slices.DeleteFunc(slices.Clone(all), func(r labels.Requirement) bool {
		return r.Matches(labels.Set(m.object.Meta.Labels))
	})
}

// String describes each test that fails.
func (m miss) String() string {
	var causes []string
	for test := range selectorTestCount {
		if m.fails(test) {
			causes = append(causes, m.describe(test))
		}
	}
	return strings.Join(causes, "; ")
}

func (m miss) describe(test selectorTest) string {
	s, o := m.selector, m.object
	switch test {
	case deletionTest:
		return "the policy is being deleted"
	case kindTest:
		return describeOther("the kind", s.Kind, o.Kind)
	case versionTest:
		if own, _ := o.Tree.Get("apiVersion").Text(); own != o.APIVersion {
			return describeOther("the API version", s.APIVersion, o.APIVersion) + ", the only one at which Karmada sees the kind"
		}
		return describeOther("the API version", s.APIVersion, o.APIVersion)
	case namespaceTest:
		return m.describeNamespace()
	case nameTest:
		return describeOther("the name", s.Name, o.Name)
	default:
		return m.describeLabels()
	}
}

const noWildcardText = `Karmada has no wildcard, and "*" is literal`

func describeOther(field, wanted, own string) string {
	text := fmt.Sprintf("it asks for %s %s, and not %s", field, prose.Quote(wanted), prose.Quote(own))
	if strings.Contains(wanted, "*") {
		text += " (" + noWildcardText + ")"
	}
	return text
}

func (m miss) describeNamespace() string {
	own, policyNamespace := m.object.Namespace, m.policy.Namespace
	switch {
	case own == "" && policyNamespace != "":
		return "only a ClusterPropagationPolicy can select a cluster-scoped resource"
	case policyNamespace != "" && policyNamespace != own:
		return fmt.Sprintf("it sees only its own namespace %s, and not %s", prose.Quote(policyNamespace), prose.Quote(own))
	case own == "":
		return fmt.Sprintf("it asks for the namespace %s, and the resource is cluster-scoped",
			prose.Quote(m.selector.Namespace))
	}
	return describeOther("the namespace", m.selector.Namespace, own)
}

func (m miss) describeLabels() string {
	var causes []string
	for _, r := range m.failedRequirements() {
		has := "no label " + r.Key()
		if value, found := m.object.Meta.Labels[r.Key()]; found {
			has = r.Key() + "=" + value
		}
		causes = append(causes,
			fmt.Sprintf("it asks for %s, and the resource has %s", prose.Clip(r.String()), prose.Clip(has)))
	}
	return cmp.Or(strings.Join(causes, "; "), "its label selector is not valid")
}

// whyUnused returns a sentence about a policy that selects nothing, or "" if there is no likely cause.
func (h *hub) whyUnused(p *policy) string {
	for _, s := range p.selectors {
		if strings.Contains(s.APIVersion+s.Kind+s.Namespace+s.Name, "*") {
			return " " + noWildcardText + "."
		}
	}
	h.unusedExplained++
	if h.unusedExplained > maxUnusedExplained {
		return ""
	}
	var nearest *miss
	for i := range p.selectors {
		for _, r := range h.resources {
			m := miss{p, &p.selectors[i], r.Object}
			if m.failsOneTestNarrowly() && (nearest == nil || compareMisses(m, *nearest) < 0) {
				nearest = &m
			}
		}
	}
	if nearest == nil {
		return ""
	}
	return fmt.Sprintf(" The nearest is %s: %s.", nearest.object.Key, nearest)
}

// maxUnusedExplained bounds the search, which compares each unused policy with every resource.
const maxUnusedExplained = 50

// failsOneTestNarrowly also accepts any other namespace, since a policy often lacks its own.
func (m miss) failsOneTestNarrowly() bool {
	var failed []selectorTest
	for test := range selectorTestCount {
		if m.fails(test) {
			failed = append(failed, test)
		}
	}
	return len(failed) == 1 && (failed[0] == namespaceTest || m.isSlip(failed[0]))
}
