package karmada

import (
	"github.com/umpire/umpire/internal/fieldpath"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// policy is a PropagationPolicy, or a ClusterPropagationPolicy if it has no namespace.
type policy struct {
	*manifest.Object
	// spec has the defaults of its placement.
	spec         policySpec
	selectors    match.Selectors
	clusterNames []string // sorted
	bad          refusal.Fields
	// refused is why Karmada would refuse the policy. If it is nil, compile sets the scheduler.
	refused   *umpirev1.Note
	scheduler *core.Scheduler
	// warnings are repeated on every item that the policy places.
	warnings []*umpirev1.Note
	used     bool

	options policyOptions
	// missingOverrides and missingClass are what the policy waits for.
	missingOverrides []string
	missingClass     string
	// schedulePriority is the value of its PriorityClass.
	schedulePriority int32
	split            splitAnnotation
}

type policies struct {
	all         []*policy
	byNamespace map[string][]*policy
	byKey       map[manifest.Key]*policy
	// deleting is in none of the others.
	deleting []*policy
}

func loadPolicies(f *fleet.Fleet) *policies {
	ps := &policies{byNamespace: map[string][]*policy{}, byKey: map[manifest.Key]*policy{}}
	for _, o := range manifest.OfKinds(f.Objects, policyKind, clusterPolicyKind) {
		if o.Deleting() {
			f.Warn(o.Notef(policyDeleting, nil, "it is being deleted, so it does not count."))
			ps.deleting = append(ps.deleting, readPolicy(o))
			continue
		}
		f.Warn(o.UnknownFields(policySpec{})...)
		p := readPolicy(o)
		p.options = readOptions(o)
		p.findMissingObjects(f)
		p.warnAboutSpread()
		ps.all = append(ps.all, p)
		ps.byKey[p.Key] = p
		ps.byNamespace[o.Namespace] = append(ps.byNamespace[o.Namespace], p)
	}
	return ps
}

func (p *policy) isDivided() bool { return p.spec.Placement.Strategy() != core.Duplicated }

func (p *policy) warn(code notes.Code, field fieldpath.Path, message string) {
	p.warnings = append(p.warnings, p.Notef(code, field, "%s", message))
}

const notModelledText = "this is not modelled, and the answer may depend on it."

func (p *policy) warnAboutSpread() {
	placement := &p.spec.Placement
	list := core.PlacementPath.Field("spreadConstraints")
	for i, c := range placement.Spread {
		if c.Label != "" {
			p.warn(fleet.NotModelled, list.Index(i).Field("spreadByLabel"), notModelledText)
		}
		selects := c.Field == core.SpreadByCluster || c.Field == match.Region
		if c.MaxGroups == 0 && selects && !placement.IgnoresSpread() {
			p.warn(noMaxGroups, list.Index(i), "maxGroups is left out. Karmada reads that as 0, and not as unlimited.")
		}
	}
	if len(placement.Spread) > 0 && placement.IgnoresSpread() {
		p.warn(spreadIgnored, list,
			"under static weights Karmada ignores these, except to filter out clusters that lack the field.")
	}
}

func (h *hub) reportUnusedPolicies() {
	f := h.Fleet
	for _, p := range h.policies.all {
		switch {
		case p.refused != nil && !p.used:
			f.Units = append(f.Units, refusedObject{p.Object, p.refused})
		case !p.used:
			f.Warn(p.Notef(policyUnused, match.SelectorsPath, "it matches none of the resources given.%s", h.whyUnused(p)))
			f.Warn(p.warnings...)
			f.Warn(p.split.mistakes...)
		case p.refused != nil:
			// It may lose every resource to a better policy. Then no item has its error.
			f.Warn(p.refused)
		}
	}
}
