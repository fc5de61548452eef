package karmada

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type policySpec struct {
	Selectors     match.Selectors `json:"resourceSelectors"`
	Placement     placement       `json:"placement"`
	Priority      int32           `json:"priority"`
	Preemption    string          `json:"preemption"`
	SchedulerName string          `json:"schedulerName"`

	PropagateDeps               manifest.IgnoredField `json:"propagateDeps"`
	DependentOverrides          manifest.IgnoredField `json:"dependentOverrides"`
	Failover                    manifest.IgnoredField `json:"failover"`
	ActivationPreference        manifest.IgnoredField `json:"activationPreference"`
	Suspension                  manifest.IgnoredField `json:"suspension"`
	Association                 manifest.IgnoredField `json:"association"`
	ConflictResolution          manifest.IgnoredField `json:"conflictResolution"`
	PreserveResourcesOnDeletion manifest.IgnoredField `json:"preserveResourcesOnDeletion"`
	SchedulePriority            manifest.IgnoredField `json:"schedulePriority"`
}

// policy is a PropagationPolicy, or with no namespace a ClusterPropagationPolicy.
type policy struct {
	*manifest.Object
	policySpec
	// refused is why Karmada would not accept it, if so.
	refused *umpirev1.Note
	// caveats is the warnings for every item that it places.
	caveats []*umpirev1.Note
	names   []string // the clusters that it names, sorted
	used    bool
	// What depends only on policy and cluster is worked out once for all its resources.
	admissions map[int][]admission
	weights    map[*cluster]int64
}

type policies struct {
	all         []*policy
	byNamespace map[string][]*policy
}

func loadPolicies(f *fleet.Fleet) *policies {
	ps := &policies{byNamespace: map[string][]*policy{}}
	for _, o := range append(f.Objects.Of(policyGroup, "PropagationPolicy"), f.Objects.Of(policyGroup, "ClusterPropagationPolicy")...) {
		if o.Deleting() {
			f.Warn(o.Notef("POLICY_DELETING", nil, "it is being deleted, so it does not count."))
			continue
		}
		p := readPolicy(o)
		f.Warn(o.UnknownFields(p.policySpec)...)
		ps.all, ps.byNamespace[o.Namespace] = append(ps.all, p), append(ps.byNamespace[o.Namespace], p)
	}
	return ps
}

func readPolicy(o *manifest.Object) *policy {
	p := &policy{Object: o, admissions: map[int][]admission{}, weights: map[*cluster]int64{}}
	p.refused = o.Decode(&p.policySpec, "spec")
	p.Placement.setDefaults()
	var bad refusal.Fields
	if p.Selectors.Compile(&bad); len(p.Selectors) == 0 {
		bad.Addf(fieldpath.New("spec", "resourceSelectors"), "needs at least one selector")
	}
	p.names = sets.Of(p.Placement.compile(&bad))
	if err := bad.Err(); err != nil && p.refused == nil {
		fields := refusal.From(err).Fields
		cause := fields[0].Cause
		if !strings.HasSuffix(cause, "?") {
			cause += "."
		}
		if len(fields) > 1 {
			cause += fmt.Sprintf(" There are %d more faults, such as %s.", len(fields)-1, fields[1])
		}
		p.refused = o.Notef("POLICY_REFUSED", fields[0].Path, "Karmada would refuse this: %s", cause)
	}
	p.findCaveats()
	return p
}

func (p *policy) findCaveats() {
	notModelled := func(applies bool, field string) {
		if applies {
			p.caveats = append(p.caveats, p.Notef("NOT_MODELLED", fieldpath.Parse("spec."+field), "this is not modelled, and the answer may depend on it."))
		}
	}
	notModelled(manifest.IsSet(p.PropagateDeps) || manifest.IsSet(p.Association), "propagateDeps")
	notModelled(manifest.IsSet(p.DependentOverrides), "dependentOverrides")
	notModelled(manifest.IsSet(p.Failover), "failover")
	notModelled(p.Preemption == "Always", "preemption")
	notModelled(manifest.IsSet(p.ActivationPreference), "activationPreference")
	notModelled(manifest.IsSet(p.Suspension), "suspension")
	notModelled(manifest.IsSet(p.Placement.WorkloadAffinity), "placement.workloadAffinity")
	notModelled(p.SchedulerName != "" && p.SchedulerName != "default-scheduler", "schedulerName")
	for i, c := range p.Placement.Spread {
		at := legacy.At("placement.spreadConstraints", i, "")
		notModelled(c.Label != "", at+".spreadByLabel")
		if c.Max == 0 && (c.Field == "cluster" || c.Field == "region") && !p.Placement.ignoresSpread() {
			p.caveats = append(p.caveats, p.Notef("NO_MAX_GROUPS", fieldpath.Parse("spec."+at), "maxGroups is left out, which Karmada takes as 0, not as unbounded."))
		}
	}
	if len(p.Placement.Spread) > 0 && p.Placement.ignoresSpread() {
		p.caveats = append(p.caveats, p.Notef("SPREAD_IGNORED", fieldpath.New("spec", "placement", "spreadConstraints"), "under static weights Karmada ignores these, except to filter out clusters that lack the field."))
	}
}

func (ps *policies) reportUnused(f *fleet.Fleet) {
	for _, p := range ps.all {
		switch {
		case p.refused != nil && !p.used:
			refuse(f, p.Object, p.refused)
		case !p.used:
			f.Warn(p.Notef("POLICY_UNUSED", fieldpath.New("spec", "resourceSelectors"), "it matches none of the resources given."))
			f.Warn(p.caveats...)
		case p.refused != nil:
			// It may lose every resource to a better policy, and then no item would tell.
			f.Warn(p.refused)
		}
	}
}

// rival is a policy that matches a resource.
type rival struct {
	*policy
	specificity match.Specificity
}

// matching returns the policies that match, best first.
func (ps *policies) matching(o *manifest.Object) (rivals []rival) {
	r := match.Resource{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Labels: o.Meta.Labels}
	for _, namespace := range slices.Compact([]string{o.Namespace, ""}) {
		for _, p := range ps.byNamespace[namespace] {
			if s := p.Selectors.Match(&r); s != match.None {
				rivals, p.used = append(rivals, rival{p, s}), true
			}
		}
	}
	slices.SortFunc(rivals, func(a, b rival) int {
		order, _ := a.against(b)
		return order
	})
	return rivals
}

// against orders two rivals, and says why the better is better.
func (a rival) against(b rival) (order int, why string) {
	switch {
	case a.Namespace != b.Namespace:
		return strings.Compare(b.Namespace, a.Namespace), "a PropagationPolicy goes before any ClusterPropagationPolicy"
	case a.Priority != b.Priority:
		return cmp.Compare(b.Priority, a.Priority), "it has the higher priority"
	case a.specificity != b.specificity:
		return cmp.Compare(b.specificity, a.specificity), "its selector is more specific"
	}
	return strings.Compare(a.Name, b.Name), "all else is equal, and its name comes first"
}

// choosePolicy keeps a resource with the policy that has claimed it, or else takes the best.
func (r *resource) choosePolicy(claimed manifest.Key, log *notes.Log) *policy {
	best := r.rivals[0]
	chosen := r.rivals[max(0, slices.IndexFunc(r.rivals, func(p rival) bool { return p.Key == claimed }))]
	if chosen != best {
		log.Warnf("CLAIM_KEPT", r.String(), "%s stays with %s, which has claimed it, although %s would win afresh.", r, chosen.String(), best.String())
	}
	if !log.Explaining {
		return chosen.policy
	}
	how := [...]string{match.Outright: "by kind", match.ByLabel: "by label", match.ByName: "by name"}
	log.Explainf("POLICY_WON", chosen.Name, "%s places it: it matches %s, at priority %d.", chosen.String(), how[chosen.specificity], chosen.Priority)
	for _, other := range r.rivals {
		if order, why := chosen.against(other); other != chosen {
			if order > 0 {
				why = "it has claimed the resource already"
			}
			log.Explainf("POLICY_LOST", other.Name, "%s (%s, priority %d) loses to %s: %s.", other.String(), how[other.specificity], other.Priority, chosen.Name, why)
		}
	}
	return chosen.policy
}

// claim is the policy that the resource's annotations name.
func (r *resource) claim() manifest.Key {
	if name := r.Meta.Annotations["propagationpolicy.karmada.io/name"]; name != "" {
		return manifest.Key{Group: policyGroup, Kind: "PropagationPolicy", Namespace: r.Namespace, Name: name}
	}
	return manifest.Key{Group: policyGroup, Kind: "ClusterPropagationPolicy", Name: r.Meta.Annotations["clusterpropagationpolicy.karmada.io/name"]}
}
