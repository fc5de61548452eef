package admit

import (
	"slices"

	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/karmada/match"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
)

const (
	preemptAlways = "Always"
	gracefully    = "Gracefully"
)

// propagationSpec is the fields that the webhooks test.
type propagationSpec struct {
	Selectors []match.ResourceSelector `json:"resourceSelectors"`
	Placement struct {
		core.Placement
		Workloads struct {
			Affinity     *workloadTerm `json:"affinity"`
			AntiAffinity *workloadTerm `json:"antiAffinity"`
		} `json:"workloadAffinity"`
	} `json:"placement"`
	Preemption    string `json:"preemption"`
	PropagateDeps bool   `json:"propagateDeps"`
	Failover      struct {
		Application *failoverSpec `json:"application"`
		Cluster     failoverSpec  `json:"cluster"`
	} `json:"failover"`
	Suspension struct {
		Everywhere bool `json:"dispatching"`
		OnClusters struct {
			Names []string `json:"clusterNames"`
		} `json:"dispatchingOnClusters"`
	} `json:"suspension"`
}

type workloadTerm struct {
	Key string `json:"groupByLabelKey"`
}

type failoverSpec struct {
	PurgeMode   string `json:"purgeMode"`
	GracePeriod *int32 `json:"gracePeriodSeconds"`
	State       struct {
		Rules []struct {
			Label string `json:"aliasLabelName"`
		} `json:"rules"`
	} `json:"statePreservation"`
}

// Propagation admits a PropagationPolicy or a ClusterPropagationPolicy.
func Propagation(o *manifest.Object) *Result {
	r := store(o, propagationSchema, true)
	var spec propagationSpec
	r.Decode(&spec)
	if slices.ContainsFunc(spec.Selectors, isServiceImport) {
		spec.PropagateDeps = true
		on, _ := jsontree.Parse("true", 1)
		r.spec.Put(jsontree.Pointer{"propagateDeps"}, on)
	}
	// As in Karmada, the rules wait for a valid schema. They would report the same value again.
	hasValidSchema := r.Refused.Err() == nil
	r.admitNamespaces(o.Namespace)
	if hasValidSchema {
		r.checkPlacement(&spec.Placement.Placement)
		r.checkWorkloadAffinity(spec.Placement.Workloads.Affinity, spec.Placement.Workloads.AntiAffinity)
		r.checkFailover(&spec)
		r.checkPreemption(&spec)
		if spec.Suspension.Everywhere && len(spec.Suspension.OnClusters.Names) > 0 {
			r.Refused.Addf(specPath.Field("suspension", "dispatchingOnClusters"), "cannot be given with dispatching: true")
		}
	}
	return r
}

func isServiceImport(s match.ResourceSelector) bool {
	return s.Kind == "ServiceImport" && s.APIVersion == "multicluster.x-k8s.io/v1alpha1"
}

func (r *Result) checkPreemption(spec *propagationSpec) {
	for i, selector := range spec.Selectors {
		if spec.Preemption == preemptAlways && selector.Name == "" {
			r.Refused.Missing(match.SelectorsPath.Index(i).Field("name"), " with preemption: Always")
		}
	}
}

func (r *Result) checkPlacement(p *core.Placement) {
	r.checkAffinity(core.PlacementPath.Field("clusterAffinity"), p.Affinity)
	for i, term := range p.Terms {
		r.checkTerm(core.PlacementPath.Field("clusterAffinities").Index(i), term)
	}
	for i, t := range p.Tolerations {
		if t.Operator == "Lt" || t.Operator == "Gt" {
			path := core.PlacementPath.Field("clusterTolerations").Index(i).Field("operator")
			r.Refused.Addf(path, "must be Equal or Exists, not %s", t.Operator)
		}
	}
	// The webhook runs before the empty type gets its default, so it sets no preference.
	if s := p.Scheduling; s != nil && s.Type == "" && s.Preference == "" {
		path := core.PlacementPath.Field("replicaScheduling", "replicaSchedulingType")
		const cause = "is an empty string, so replicaDivisionPreference gets no default"
		if slices.ContainsFunc(p.Terms, func(t core.AffinityTerm) bool { return len(t.Overflow) > 0 }) {
			r.Refused.Addf(path, "%s, and overflowAffinities needs one", cause)
		}
		r.Unusable.Addf(path, "%s, and Karmada then cannot split replicas. The plan assumes Weighted", cause)
	}
}

func (r *Result) checkTerm(path fieldpath.Path, term core.AffinityTerm) {
	r.checkLabelKey(path.Field("affinityName"), term.Name)
	r.checkAffinity(path, &term.Affinity)
	list := path.Field("overflowAffinities")
	selects := term.LabelSelector != nil || term.FieldSelector != nil || len(term.ClusterNames)+len(term.Exclude) > 0
	if len(term.Overflow) > 0 && !selects {
		r.Refused.Addf(list, "needs a labelSelector, fieldSelector, clusterNames or exclude in its own term")
	}
	isUsed := map[string]bool{term.Name: true}
	for i, overflow := range term.Overflow {
		name := list.Index(i).Field("affinityName")
		r.checkLabelKey(name, overflow.Name)
		if isUsed[overflow.Name] {
			r.Refused.Addf(name, "%s is already used in this term", prose.Quote(overflow.Name))
		}
		isUsed[overflow.Name] = true
		r.checkAffinity(list.Index(i), &overflow.Affinity)
	}
}

// checkAffinity tests only the field selector. Karmada accepts any label selector.
func (r *Result) checkAffinity(path fieldpath.Path, a *match.Affinity) {
	if a == nil || a.FieldSelector == nil {
		return
	}
	for i, e := range a.FieldSelector.MatchExpressions {
		at := path.Field("fieldSelector", "matchExpressions").Index(i)
		r.Refused.CheckOneOf(at.Field("key"), e.Key, match.Provider, match.Region, match.Zone)
		if e.Operator != "In" && e.Operator != "NotIn" {
			r.Refused.Addf(at.Field("operator"), "must be In or NotIn, not %s", prose.Quote(string(e.Operator)))
		}
	}
}

func (r *Result) checkWorkloadAffinity(affinity, antiAffinity *workloadTerm) {
	keyOf := func(term string) fieldpath.Path {
		return core.PlacementPath.Field("workloadAffinity", term, "groupByLabelKey")
	}
	if affinity != nil {
		r.checkLabelKey(keyOf("affinity"), affinity.Key)
	}
	if antiAffinity != nil {
		r.checkLabelKey(keyOf("antiAffinity"), antiAffinity.Key)
	}
	if affinity != nil && antiAffinity != nil && affinity.Key == antiAffinity.Key {
		r.Refused.Addf(keyOf("antiAffinity"), "must differ from the key of affinity")
	}
}

func (r *Result) checkFailover(spec *propagationSpec) {
	r.checkStateRules(specPath.Field("failover", "cluster"), &spec.Failover.Cluster)
	f := spec.Failover.Application
	if f == nil {
		return
	}
	path := specPath.Field("failover", "application")
	if !spec.PropagateDeps {
		r.Refused.Addf(path, "needs propagateDeps: true")
	}
	switch {
	case f.PurgeMode == "" && f.GracePeriod == nil:
		// The webhook runs before the empty mode gets its default, so it sets no grace period.
		r.Refused.Missing(path.Field("gracePeriodSeconds"), " when purgeMode is an empty string")
	case f.PurgeMode != "" && f.PurgeMode != gracefully && f.GracePeriod != nil:
		r.Refused.Addf(path.Field("gracePeriodSeconds"), "needs purgeMode: Gracefully")
	}
	r.checkStateRules(path, f)
}

func (r *Result) checkStateRules(path fieldpath.Path, f *failoverSpec) {
	for i, rule := range f.State.Rules {
		r.checkLabelKey(path.Field("statePreservation", "rules").Index(i).Field("aliasLabelName"), rule.Label)
	}
}

func (r *Result) checkLabelKey(path fieldpath.Path, key string) {
	switch errs := metav1validation.ValidateLabelName(key, nil); {
	case key == "":
		r.Refused.Missing(path, "")
	case len(errs) > 0:
		r.addLibraryError(path, errs[0])
	}
}
