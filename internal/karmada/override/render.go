package override

import (
	"fmt"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/kubeapi"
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
	// Object leaves out the defaults that no overrider has touched.
	Object *jsontree.Node
	// Stored is set with Object, for reading replicas and requests. It has the defaults if an overrider may use them.
	Stored *jsontree.Node
	// Resized is the overriders that may have changed the replicas or the requests.
	Resized *Variant
	// BreaksType says that one of Warnings is about a value of the wrong type.
	BreaksType bool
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
	variants  map[Variant]*Variant
	problems  map[problemKey][]kubeapi.Problem
	// latest is only the last template, because callers render all the clusters of one resource together.
	latest *forms
}

// NewRenderer returns a Renderer that remembers nothing yet.
func NewRenderer() *Renderer {
	return &Renderer{
		values: map[string]*jsontree.Node{}, images: map[imageKey]editedImage{}, documents: map[documentKey]editedDocument{},
		variants: map[Variant]*Variant{}, problems: map[problemKey][]kubeapi.Problem{},
	}
}

// Variant identifies a series of plaintext overriders. One Renderer has one pointer for each series, and nil for none.
type Variant struct {
	earlier *Variant
	last    *plaintextOverrider
}

func (r *rendering) variantAfter(earlier *Variant, last *plaintextOverrider) *Variant {
	return cached(r.variants, Variant{earlier, last}, func() *Variant { return &Variant{earlier, last} })
}

func cached[K comparable, V any](cache map[K]V, key K, calculate func() V) V {
	value, found := cache[key]
	if !found {
		value = calculate()
		cache[key] = value
	}
	return value
}

// Render makes one cluster's copy of a template. The selection is nil if no policy selects it.
func (renderer *Renderer) Render(s *Selection, t Template, cluster *match.Cluster, explain bool) Result {
	r := &rendering{Renderer: renderer, forms: renderer.formsOf(t), cluster: cluster, explain: explain}
	r.start(t, s != nil && s.edits.byPath)
	if s != nil && !r.applySelection(s) {
		return r.result
	}
	r.result.Failure = r.checkTypes()
	if r.result.Failure == nil {
		r.result.Stored = r.edited.Root
		r.result.Object = r.prune()
	}
	return r.result
}

// rendering is one cluster's object while it is being overridden.
type rendering struct {
	*Renderer
	object
	forms   *forms
	cluster *match.Cluster
	explain bool
	// policy and field are the current overrider. They are nil before the first one.
	policy  *Policy
	field   fieldpath.Path
	writers writers
	// variant is of all the plaintext overriders so far, and written is the values that they have set.
	variant *Variant
	written []writtenValue
	result  Result
}

// applySelection reports whether it succeeds. If not, the result says why.
func (r *rendering) applySelection(s *Selection) bool {
	if !r.applyPolicies(s.ClusterWide) {
		return false
	}
	if !s.selectAgain || r.policy == nil {
		return r.applyPolicies(s.Namespaced)
	}
	edited := resourceOf(r.edited.Root)
	return r.applyPolicies(selectPolicies(s.set.namespaced(edited), edited))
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
