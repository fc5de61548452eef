package override

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

// Finding is a warning, an error or a step of an explanation, about one field of a policy.
type Finding struct {
	Code   notes.Code
	Policy *Policy
	Field  fieldpath.Path
	// Message follows the field's name, and has no full stop. It quotes no value of the object, which may be secret.
	Message string
}

// Result is what one cluster receives. Exactly one of Object, Failure and Refused is set.
type Result struct {
	Object *jsontree.Node
	// Failure is about the overrider that cannot be applied.
	Failure *Finding
	// Refused is a policy that selects the resource, and that Karmada would refuse.
	Refused *Policy
	// Warnings do not name the cluster, so that a caller can merge those of many clusters.
	Warnings    []Finding
	Explanation []Finding
}

// Renderer applies policies. It remembers its work, because most clusters start from the same image or document.
// Its results share JSON nodes, so each goroutine needs its own Renderer.
type Renderer struct {
	values    map[string]*jsontree.Node
	images    map[imageKey]editedImage
	documents map[documentKey]editedDocument
}

// NewRenderer returns a Renderer that remembers nothing yet.
func NewRenderer() *Renderer {
	return &Renderer{map[string]*jsontree.Node{}, map[imageKey]editedImage{}, map[documentKey]editedDocument{}}
}

func cached[K comparable, V any](cache map[K]V, key K, calculate func() V) V {
	value, found := cache[key]
	if !found {
		value = calculate()
		cache[key] = value
	}
	return value
}

// Render applies the selected policies to a copy of base, for one cluster.
func (renderer *Renderer) Render(s *Selection, base *jsontree.Node, cluster *match.Cluster, explain bool) Result {
	r := &rendering{Renderer: renderer, Draft: jsontree.Draft{Root: base}, cluster: cluster, explain: explain}
	if !r.applyPolicies(s.ClusterWide) {
		return r.result
	}
	namespaced := s.Namespaced
	if s.selectAgain && r.policy != nil {
		edited := resourceOf(r.Root)
		namespaced = selectPolicies(s.set.namespaced(edited), edited)
	}
	if r.applyPolicies(namespaced) {
		r.result.Object = r.Root
	}
	return r.result
}

// rendering is one cluster's object while it is being overridden.
type rendering struct {
	*Renderer
	jsontree.Draft
	cluster *match.Cluster
	explain bool
	// policy and field are the current overrider. They are nil before the first one.
	policy  *Policy
	field   fieldpath.Path
	writers writers
	result  Result
}

// applyPolicies reports whether it succeeds. If not, the result says why.
func (r *rendering) applyPolicies(policies []*Policy) bool {
	for _, p := range policies {
		if p.refused {
			r.result.Refused = p
			return false
		}
		for _, rule := range p.rules {
			if err := r.applyRule(p, rule); err != nil {
				r.result.Failure = &Finding{overrideFailed, p, r.field, err.Error()}
				return false
			}
		}
	}
	return true
}

func (r *rendering) applyRule(p *Policy, rule rule) error {
	if mismatch := rule.target.Mismatch(r.cluster); mismatch != nil {
		if r.explain {
			message := fmt.Sprintf("does not apply to %s: %s", r.cluster.Name, mismatch)
			r.result.Explanation = append(r.result.Explanation, Finding{overrideSkipped, p, rule.field, message})
		}
		return nil
	}
	if r.explain {
		message := fmt.Sprintf("applies %s to %s", prose.Count(len(rule.steps), "overrider"), r.cluster.Name)
		r.result.Explanation = append(r.result.Explanation, Finding{overrideApplied, p, rule.field, message})
	}
	for _, s := range rule.steps {
		if r.policy == nil {
			r.Root = r.Root.Snapshot() // the base may be a draft, which an edit would change
		}
		r.policy = p
		r.field = s.field
		if err := s.apply(r); err != nil {
			return err
		}
	}
	return nil
}

// warnf warns about the current overrider.
func (r *rendering) warnf(code notes.Code, format string, args ...any) {
	r.result.Warnings = append(r.result.Warnings, Finding{code, r.policy, r.field, fmt.Sprintf(format, args...)})
}

// recordWrite records that the current overrider put next in place of old, and warns if another policy had set old.
// Old is nil if nothing is replaced. A part names something inside the value at path, such as an image's tag.
func (r *rendering) recordWrite(path jsontree.Pointer, old, next *jsontree.Node, part ...string) {
	for _, earlier := range r.writers.write(below(path, part...), old, next, r.policy) {
		r.warnf(overwritten, "overwrites what %s set at %s", earlier, prose.Clip(path.String()))
	}
}

// below returns a longer path that shares no memory with the first.
func below(path jsontree.Pointer, tokens ...string) jsontree.Pointer {
	return slices.Concat(path, tokens)
}
