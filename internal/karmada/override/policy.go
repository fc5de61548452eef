package override

import (
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// spec is Karmada's OverrideSpec.
type spec struct {
	ResourceSelectors match.Selectors `json:"resourceSelectors"`
	OverrideRules     []ruleSpec      `json:"overrideRules"`
	TargetCluster     *match.Affinity `json:"targetCluster"`
	Overriders        overriders      `json:"overriders"`
}

type ruleSpec struct {
	TargetCluster *match.Affinity `json:"targetCluster"`
	Overriders    overriders      `json:"overriders"`
}

type overriders struct {
	Image       []*imageOverrider `json:"imageOverrider"`
	Command     []*wordsOverrider `json:"commandOverrider"`
	Args        []*wordsOverrider `json:"argsOverrider"`
	Labels      []*mapOverrider   `json:"labelsOverrider"`
	Annotations []*mapOverrider   `json:"annotationsOverrider"`
	Field       []*fieldOverrider `json:"fieldOverrider"`
	Plaintext   []*plainOverrider `json:"plaintext"`
}

type operator string

const (
	add     operator = "add"
	remove  operator = "remove"
	replace operator = "replace"
)

type policy struct {
	*manifest.Object
	selectors match.Selectors
	rules     []rule
	reach     reach
	refused   *umpirev1.Note
	// used says that the policy selects a resource as given; reachable, that it may once that is overridden.
	used, reachable bool
	said            map[remark]*umpirev1.Note
}

type rule struct {
	field  string
	target *match.Affinity
	steps  []step
}

// step is one overrider, and where its policy has it.
type step struct {
	field string
	apply func(*rendering) error
}

// readPolicy fails only if it cannot tell what the policy selects. Any other fault is the policy's refusal.
func readPolicy(o *manifest.Object) (*policy, *umpirev1.Note) {
	p := &policy{Object: o, said: map[remark]*umpirev1.Note{}}
	var selection struct {
		ResourceSelectors match.Selectors `json:"resourceSelectors"`
	}
	if unreadable := o.Decode(&selection, "spec"); unreadable != nil {
		return nil, unreadable
	}
	c := &compiler{reach: &p.reach}
	p.selectors = selection.ResourceSelectors
	p.selectors.Compile(&c.bad)

	var s spec
	if p.refused = o.Decode(&s, "spec"); p.refused != nil {
		p.refused.Code = "POLICY_REFUSED"
		return p, nil
	}
	if o.Tree.Get("spec") == nil {
		c.bad.Addf(fieldpath.New("spec"), "is required")
	}
	p.rules = c.rules(&s)
	if err := c.bad.Err(); err != nil {
		faults := refusal.From(err).Fields
		causes := []string{faults[0].Cause}
		for _, fault := range faults[1:] {
			causes = append(causes, fault.String())
		}
		p.refused = o.Notef("POLICY_REFUSED", faults[0].Path, "%s, so Karmada would refuse the policy.", prose.List(causes))
	}
	return p, nil
}

// remark is the content of a note about a policy.
type remark struct{ code, field, text string }

// note makes each note once: thousands of targets may share it, and finding its line is slow.
func (p *policy) note(r remark) *umpirev1.Note {
	if p.said[r] == nil {
		p.said[r] = p.Notef(notes.Code(r.code), fieldpath.Parse(r.field), "%s.", r.text)
	}
	return p.said[r]
}

// compiler turns a spec into rules, and collects what Karmada would refuse in it.
type compiler struct {
	bad   refusal.Fields
	reach *reach
	// vetted says that Karmada's webhook checks the overriders. In the older form only the schema does.
	vetted bool
}

func (c *compiler) rules(s *spec) []rule {
	older := c.rule("spec", ruleSpec{s.TargetCluster, s.Overriders})
	if len(s.OverrideRules) == 0 {
		return []rule{older}
	}
	if older.target != nil || len(older.steps) > 0 {
		c.bad.Addf(fieldpath.New("spec", "overrideRules"), "cannot be given along with spec.targetCluster or spec.overriders")
	}
	c.vetted = true
	rules := make([]rule, len(s.OverrideRules))
	for i, r := range s.OverrideRules {
		rules[i] = c.rule(legacy.At("spec.overrideRules", i, ""), r)
	}
	return rules
}

func (c *compiler) rule(field string, s ruleSpec) rule {
	s.TargetCluster.Compile(field+".targetCluster", &c.bad)
	o, at := s.Overriders, field+".overriders."
	return rule{field, s.TargetCluster, slices.Concat(
		steps(c, at+"imageOverrider", o.Image, c.image),
		steps(c, at+"commandOverrider", o.Command, c.words("command")),
		steps(c, at+"argsOverrider", o.Args, c.words("args")),
		steps(c, at+"labelsOverrider", o.Labels, c.metadata("labels")),
		steps(c, at+"annotationsOverrider", o.Annotations, c.metadata("annotations")),
		steps(c, at+"fieldOverrider", o.Field, c.embedded),
		steps(c, at+"plaintext", o.Plaintext, c.plaintext),
	)}
}

func steps[T any](c *compiler, list string, overriders []*T, compile func(string, *T) func(*rendering) error) (compiled []step) {
	for i, o := range overriders {
		if field := legacy.At(list, i, ""); o == nil {
			c.bad.Addf(fieldpath.Parse(field), "must not be empty")
		} else {
			compiled = append(compiled, step{field, compile(field, o)})
		}
	}
	return compiled
}

func oneOf[T ~string](c *compiler, field string, value T, known ...T) {
	if slices.Contains(known, value) {
		return
	}
	words := make([]string, len(known))
	for i, k := range known {
		words[i] = string(k)
	}
	last := len(words) - 1
	c.bad.Addf(fieldpath.Parse(field), "must be %s or %s, not %s", strings.Join(words[:last], ", "), words[last], prose.Quote(string(value)))
}

// remembered calls f once for each input, since most clusters start from the same image or document.
func remembered[T any](f func(string) (T, error)) func(string) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	seen := map[string]outcome{}
	return func(input string) (T, error) {
		o, ok := seen[input]
		if !ok {
			o.value, o.err = f(input)
			seen[input] = o
		}
		return o.value, o.err
	}
}
