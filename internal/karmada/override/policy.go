// Package override works out what each cluster receives under Karmada's ClusterOverridePolicy
// and OverridePolicy objects.
//
// Compile each policy, and put them in a Set. The set gives the Selection of policies for a resource,
// and a Renderer applies that for one cluster. Goroutines may share everything but a Renderer and the JSON trees.
package override

import (
	"path"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/refusal"
)

// Spec is Karmada's OverrideSpec.
type Spec struct {
	ResourceSelectors []match.ResourceSelector `json:"resourceSelectors"`
	OverrideRules     []ruleSpec               `json:"overrideRules"`
	// The older form of a policy has one rule, directly in the spec.
	ruleSpec
}

type ruleSpec struct {
	TargetCluster *match.Affinity `json:"targetCluster"`
	Overriders    overriders      `json:"overriders"`
}

// overriders is in the order that Karmada applies them.
type overriders struct {
	Image       []*imageOverrider     `json:"imageOverrider"`
	Command     []*commandOverrider   `json:"commandOverrider"`
	Args        []*commandOverrider   `json:"argsOverrider"`
	Labels      []*metadataOverrider  `json:"labelsOverrider"`
	Annotations []*metadataOverrider  `json:"annotationsOverrider"`
	Field       []*fieldOverrider     `json:"fieldOverrider"`
	Plaintext   []*plaintextOverrider `json:"plaintext"`
}

// The operators of an overrider.
const (
	add     = "add"
	remove  = "remove"
	replace = "replace"
)

// Policy is a compiled OverridePolicy, or a ClusterOverridePolicy if it has no namespace.
type Policy struct {
	namespace, name string
	selectors       match.Selectors
	rules           []rule
	edits           selectorEdits
	refused         bool
}

func (p *Policy) String() string {
	if p.namespace == "" {
		return path.Join("ClusterOverridePolicy", p.name)
	}
	return path.Join("OverridePolicy", p.namespace, p.name)
}

type rule struct {
	field  fieldpath.Path
	target *match.ClusterSelector
	steps  []step
}

// step is one compiled overrider, and its field in the policy.
type step struct {
	field fieldpath.Path
	apply applyFunc
}

type applyFunc func(*rendering) error

// Compile prepares a policy, and adds the fields that Karmada would refuse. If bad then has any field,
// even one that the caller added, the policy is refused: it still selects resources, but it is never applied.
func Compile(namespace, name string, spec *Spec, bad *refusal.Fields) *Policy {
	p := &Policy{namespace: namespace, name: name, selectors: match.CompileSelectors(spec.ResourceSelectors, bad)}
	c := &compiler{bad: bad, edits: &p.edits}
	p.rules = c.rules(spec)
	p.refused = len(bad.List()) > 0
	return p
}

// compiler turns a spec into rules.
type compiler struct {
	bad   *refusal.Fields
	edits *selectorEdits
	// webhookValidated says that Karmada's webhook checks the overriders. In the older form only the schema does.
	webhookValidated bool
}

func (c *compiler) rules(s *Spec) []rule {
	older := c.rule(fieldpath.New("spec"), s.ruleSpec)
	if len(s.OverrideRules) == 0 {
		return []rule{older}
	}
	list := fieldpath.New("spec", "overrideRules")
	if s.TargetCluster != nil || len(older.steps) > 0 {
		c.bad.Addf(list, "cannot be given together with spec.targetCluster or spec.overriders")
	}
	c.webhookValidated = true
	rules := make([]rule, len(s.OverrideRules))
	for i, r := range s.OverrideRules {
		rules[i] = c.rule(list.Index(i), r)
	}
	return rules
}

func (c *compiler) rule(field fieldpath.Path, s ruleSpec) rule {
	target := s.TargetCluster.Compile(field.Field("targetCluster"), c.bad)
	at := field.Field("overriders")
	return rule{field, target, slices.Concat(
		compileSteps(c, at.Field("imageOverrider"), s.Overriders.Image, c.image),
		compileSteps(c, at.Field("commandOverrider"), s.Overriders.Command, c.command),
		compileSteps(c, at.Field("argsOverrider"), s.Overriders.Args, c.args),
		compileSteps(c, at.Field("labelsOverrider"), s.Overriders.Labels, c.labels),
		compileSteps(c, at.Field("annotationsOverrider"), s.Overriders.Annotations, c.annotations),
		compileSteps(c, at.Field("fieldOverrider"), s.Overriders.Field, c.embedded),
		compileSteps(c, at.Field("plaintext"), s.Overriders.Plaintext, c.plaintext),
	)}
}

func compileSteps[T any](
	c *compiler, list fieldpath.Path, overriders []*T, compile func(fieldpath.Path, *T) applyFunc,
) []step {
	var steps []step
	for i, o := range overriders {
		field := list.Index(i)
		if o == nil {
			c.bad.Addf(field, "must not be empty")
		} else {
			steps = append(steps, step{field, compile(field, o)})
		}
	}
	return steps
}
