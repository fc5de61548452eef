package sveltos

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

// patch is an element of patches, or an entry of a source in patchesFrom.
type patch struct {
	// name says where it is, for messages.
	name string
	// source is nil unless it comes from patchesFrom.
	source *source
	// body is nil if the plan cannot read it.
	body *jsontree.Node
	// target is nil if the patch has none, or the plan cannot read it.
	target *patchSelector
}

// patchList is a profile's patches on one cluster, in the order that they apply.
type patchList struct {
	all []patch
	// shown is patchesFrom, as a release shows it.
	shown *jsontree.Node
	// failure is why Sveltos cannot use the patches, or "".
	failure string
}

func (l *loader) readPatches(p *profile, c *cluster) (list patchList) {
	for i, spec := range p.spec.Patches {
		list.add(patch{name: patchesPath.Index(i).String()}, spec, hasTemplate(spec.Patch))
	}
	var sources []*source
	for _, ref := range p.spec.PatchesFrom {
		if s := l.sources[ref.keyOn(c)]; s != nil {
			sources = append(sources, s)
			list.failure = cmp.Or(list.failure, s.failure)
		} else {
			p.partlyFollowed["patchesFrom"] = true
		}
	}
	// Sveltos takes the sources that are marked as templates first.
	for _, templates := range []bool{true, false} {
		for _, s := range sources {
			if s.isTemplate() == templates {
				list.addSource(s)
			}
		}
	}
	list.shown = l.showSources(p.spec.PatchesFrom, c)
	return list
}

func (list *patchList) addSource(s *source) {
	for _, e := range s.entries {
		p := patch{name: fmt.Sprintf("%s in %s", prose.Quote(e.name), s.Key), source: s}
		var spec patchSpec
		switch {
		case e.isTemplate:
			list.all = append(list.all, p)
		case yaml.Unmarshal([]byte(e.text), &spec) != nil:
			list.failure = cmp.Or(list.failure, p.name+" is not a patch")
		default:
			list.add(p, spec, false)
		}
	}
}

func (list *patchList) add(p patch, spec patchSpec, isTemplate bool) {
	if !isTemplate {
		p.body, _ = parseYAML(spec.Patch) // one that cannot be read is reported as not applied
	}
	if spec.Target != nil {
		var valid bool
		p.target, valid = spec.Target.compile(!p.lacksName())
		if !valid {
			list.failure = cmp.Or(list.failure, "the target of "+p.name+" is not valid")
			return
		}
	}
	list.all = append(list.all, p)
}

// patchSelector is a compiled patchTarget.
type patchSelector struct {
	// patterns is for the group, version, kind, namespace and name.
	patterns            []*regexp.Regexp
	labels, annotations labels.Selector
}

// compile anchors the patterns as Kustomize does. Sveltos refuses a bad patch earlier, with no anchors.
func (t *patchTarget) compile(anchored bool) (s *patchSelector, valid bool) {
	s = &patchSelector{}
	for _, pattern := range []string{t.Group, t.Version, t.Kind, t.Namespace, t.Name} {
		if anchored && pattern != "" {
			pattern = "^(?:" + pattern + ")$"
		}
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, false
		}
		s.patterns = append(s.patterns, compiled)
	}
	var labelsErr, annotationsErr error
	s.labels, labelsErr = labels.Parse(t.LabelSelector)
	s.annotations, annotationsErr = labels.Parse(t.AnnotationSelector)
	return s, labelsErr == nil && annotationsErr == nil
}

func (s *patchSelector) matchesName(object *jsontree.Node) bool {
	kind := schema.FromAPIVersionAndKind(object.TextAt("apiVersion"), object.TextAt("kind"))
	metadata := object.Get("metadata")
	values := []string{kind.Group, kind.Version, kind.Kind, metadata.TextAt("namespace"), metadata.TextAt("name")}
	return slices.EqualFunc(s.patterns, values, (*regexp.Regexp).MatchString)
}

func (s *patchSelector) matchesLabels(object *jsontree.Node) bool {
	setAt := func(name string) labels.Set {
		set := labels.Set{}
		for key, value := range object.Get("metadata", name).All() {
			set[key] = value.TextAt()
		}
		return set
	}
	return s.labels.Matches(setAt("labels")) && s.annotations.Matches(setAt("annotations"))
}

// selects tests the labels twice, because Sveltos tests the original object and then Kustomize tests the patched one.
func (p patch) selects(original, patched *jsontree.Node) bool {
	t := p.target
	return t == nil || t.matchesName(original) && t.matchesLabels(original) && t.matchesLabels(patched)
}

// applyPatches patches a claim's object. It returns why Sveltos fails to do so, or "".
func (l *loader) applyPatches(c *claim, list patchList) (failure string) {
	original := c.content.Object
	isKnown := true
	for _, p := range list.all {
		if !p.selects(original, c.content.Object) {
			continue
		}
		if p.lacksName() {
			return p.name + " has no metadata.name"
		}
		// A patch after one that is not applied would start from the wrong object.
		isKnown = isKnown && p.canApply()
		if !isKnown {
			l.skipPatch(c, p)
			continue
		}
		patched, fits := p.apply(original, c.content.Object)
		if !fits {
			return fmt.Sprintf("%s does not fit an object in %s", p.name, c.source)
		}
		c.content.Object = patched
		c.content.FromSecret = c.content.FromSecret || p.source != nil && p.source.Kind == secretKind
	}
	return ""
}

func (l *loader) skipPatch(c *claim, p patch) {
	c.warnf(fleet.NotModelled, "%s patches it with %s, which the plan does not apply.", c.profile.id, p.name)
	if p.source == nil {
		c.profile.partlyFollowed["patches"] = true
	} else {
		c.profile.partlyFollowed["patchesFrom"] = true
		delete(l.Inputs, p.source.Key)
	}
}
