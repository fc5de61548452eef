// Package override works out what each cluster receives under Karmada's ClusterOverridePolicy
// and OverridePolicy objects.
//
// Compile each policy, and put them in a Set. The set gives the Selection of policies for a resource,
// and a Renderer applies that for one cluster. Goroutines may share everything but a Renderer and the JSON trees.
package override

import (
	"errors"
	"path"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/refusal"
)

// Spec is Karmada's OverrideSpec.
type Spec struct {
	ResourceSelectors []match.ResourceSelector `json:"resourceSelectors"`
	OverrideRules     []RuleSpec               `json:"overrideRules"`
	// The older form of a policy has one rule, directly in the spec.
	RuleSpec
}

// RuleSpec is Karmada's RuleWithCluster.
type RuleSpec struct {
	TargetCluster *match.Affinity `json:"targetCluster"`
	Overriders    overriders      `json:"overriders"`
}

// overriders is in the order that Karmada applies them.
type overriders struct {
	Image       []imageOverrider     `json:"imageOverrider"`
	Command     []commandOverrider   `json:"commandOverrider"`
	Args        []commandOverrider   `json:"argsOverrider"`
	Labels      []metadataOverrider  `json:"labelsOverrider"`
	Annotations []metadataOverrider  `json:"annotationsOverrider"`
	Field       []fieldOverrider     `json:"fieldOverrider"`
	Plaintext   []plaintextOverrider `json:"plaintext"`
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

// Compile prepares a policy. It adds to unusable the selectors that can match nothing.
// It refuses nothing: an overrider that cannot be used fails when it is applied, as it does in Karmada.
func Compile(namespace, name string, spec *Spec, unusable *refusal.Fields) *Policy {
	p := &Policy{namespace: namespace, name: name, selectors: match.CompileSelectors(spec.ResourceSelectors, unusable)}
	c := &compiler{edits: &p.edits}
	if len(spec.OverrideRules) == 0 {
		p.rules = []rule{c.rule(fieldpath.New("spec"), spec.RuleSpec, unusable)}
	}
	for i, r := range spec.OverrideRules {
		p.rules = append(p.rules, c.rule(fieldpath.New("spec", "overrideRules").Index(i), r, unusable))
	}
	return p
}

// Refuse records that Karmada would refuse the policy. It still selects resources, but it is never applied.
// Call it before the policy is put in a Set.
func (p *Policy) Refuse() { p.refused = true }

// compiler turns a spec into rules.
type compiler struct {
	// bad has the faults of the current overrider.
	bad   *refusal.Fields
	edits *selectorEdits
}

func (c *compiler) rule(field fieldpath.Path, s RuleSpec, unusable *refusal.Fields) rule {
	target := s.TargetCluster.Compile(field.Field("targetCluster"), unusable)
	at := field.Field("overriders")
	return rule{field, target, slices.Concat(
		compileSteps(c, at.Field("imageOverrider"), s.Overriders.Image, c.image),
		compileSteps(c, at.Field("commandOverrider"), s.Overriders.Command, ifContainerIsNamed(c.command)),
		compileSteps(c, at.Field("argsOverrider"), s.Overriders.Args, ifContainerIsNamed(c.args)),
		compileSteps(c, at.Field("labelsOverrider"), s.Overriders.Labels, c.labels),
		compileSteps(c, at.Field("annotationsOverrider"), s.Overriders.Annotations, c.annotations),
		compileSteps(c, at.Field("fieldOverrider"), s.Overriders.Field, c.embedded),
		compileSteps(c, at.Field("plaintext"), s.Overriders.Plaintext, c.plaintext),
	)}
}

type compileFunc[T any] func(fieldpath.Path, *T) applyFunc

func ifContainerIsNamed(compile compileFunc[commandOverrider]) compileFunc[commandOverrider] {
	return func(field fieldpath.Path, o *commandOverrider) applyFunc {
		if o.ContainerName != "" {
			return compile(field, o)
		}
		return func(r *rendering) error {
			r.warnf(overrideNoEffect, "has no containerName, so it matches no container")
			return nil
		}
	}
}

func compileSteps[T any](c *compiler, list fieldpath.Path, overriders []T, compile compileFunc[T]) []step {
	steps := make([]step, len(overriders))
	for i := range overriders {
		c.bad = &refusal.Fields{}
		steps[i] = step{list.Index(i), compile(list.Index(i), &overriders[i])}
		if faults := c.bad.List(); len(faults) > 0 {
			steps[i] = step{faults[0].Path, func(*rendering) error { return errors.New(faults[0].Cause) }}
		}
	}
	return steps
}
