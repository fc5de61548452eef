package karmada

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	core "github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/split"
)

// priorityClassKind is not one of Karmada's own kinds: a policy can propagate it.
var priorityClassKind = fleet.Kind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}

// builtInPriorities has the classes that are on every API server.
var builtInPriorities = map[string]int32{
	"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000,
}

// findMissingObjects records what the policy needs and the manifests lack.
func (p *policy) findMissingObjects(f *fleet.Fleet) {
	kind := overrideKind
	if p.Namespace == "" {
		kind = clusterOverrideKind
	}
	for _, name := range p.options.DependentOverrides {
		key := manifest.Key{Group: kind.Group, Kind: kind.Kind, Namespace: p.Namespace, Name: name}
		if f.Objects.Get(key) == nil {
			p.missingOverrides = append(p.missingOverrides, key.String())
		}
	}
	name := p.options.SchedulePriority.Class
	p.schedulePriority = builtInPriorities[name]
	if name == "" || p.schedulePriority != 0 {
		return
	}
	key := manifest.Key{Group: priorityClassKind.Group, Kind: priorityClassKind.Kind, Name: name}
	f.Inputs[key] = true
	class := f.Objects.Get(key)
	if class == nil {
		p.missingClass = name
		return
	}
	err := class.Decode(&p.schedulePriority, "value")
	if err != nil {
		f.Warn(err)
	}
}

// waitsFor reports whether Karmada does not yet write a policy into the resource's binding, and says why.
func (c *cycle) waitsFor(p *policy) bool {
	switch {
	case len(p.missingOverrides) > 0:
		if c.before.claim.Key != p.Key {
			c.next.claim = claim{} // Karmada waits before it claims
		}
		c.log.Warn(p.Notef(policyWaiting, fieldpath.New("spec", "dependentOverrides"),
			"Karmada waits for %s, which the manifests lack. %s", prose.List(p.missingOverrides), c.describeHold()))
	case c.lacksPriorityClass(p):
		c.log.Warn(p.Notef(policyWaiting, fieldpath.New("spec", "schedulePriority", "priorityClassName"),
			"Karmada waits for the PriorityClass %s. If the hub has it, add it to the manifests. %s",
			prose.Quote(p.missingClass), c.describeHold()))
	case p.options.Activation == "Lazy":
		return c.waitsForEdit(p)
	default:
		return false
	}
	return true
}

// lacksPriorityClass trusts a binding that has a priority, if the manifests have no PriorityClass at all.
func (c *cycle) lacksPriorityClass(p *policy) bool {
	if p.missingClass == "" || c.Namespace == "" { // a ClusterResourceBinding has no priority
		return false
	}
	if c.binding == nil || !c.binding.hasPriority || len(manifest.OfKinds(c.hub.Objects, priorityClassKind)) > 0 {
		return true
	}
	if c.before.source == nil {
		return false
	}
	was := c.before.source.hub.policies.byKey[p.Key]
	return was == nil || was.missingClass != p.missingClass
}

var activationPath = fieldpath.New("spec", "activationPreference")

// waitsForEdit decides for a lazy policy, which reaches a binding only when the resource is made or edited.
func (c *cycle) waitsForEdit(p *policy) bool {
	wasClaimed := c.before.claim.Name != ""
	if wasClaimed && c.before.claim.Key != p.Key || c.isEditedNow() {
		return false // the removal of another policy's claim counts as an edit
	}
	if !c.before.bound && c.before.source == nil {
		return c.waitsForFirstEdit(p)
	}
	if c.before.bound && c.hasDemandOf(p) {
		return false
	}
	c.log.Warn(p.Notef(policyWaiting, activationPath,
		"the policy is lazy, so it takes effect only when the resource is next edited. Until then it has %s.",
		formatTargets(c.before.Clusters)))
	return true
}

// waitsForFirstEdit decides for a resource with no binding. One that was there before the policy is not sent.
func (c *cycle) waitsForFirstEdit(p *policy) bool {
	earlier := earlierHub(c.scenario)
	if earlier != nil {
		was := earlier.Objects.Get(c.Key)
		if was != nil && isEdited(was, c.Object) {
			return false
		}
	}
	arrives := arrivalOf(c.Object, earlier)
	comesFirst := arrivalOf(p.Object, earlier).isAfter(arrives)
	// A claimed resource may lack a binding only because no binding is given.
	isSure := arrives.stage != newObject && (c.before.claim.Name == "" || len(c.hub.bindings) > 0)
	// A first plan that placed nothing does not show whether it had the resource.
	mayComeFirst := arrives.stage == newObject && earlier == nil && c.scenario.Prior != nil
	switch {
	case comesFirst && isSure:
		c.log.Warn(p.Notef(policyWaiting, activationPath,
			"the policy is lazy and newer than the resource. Karmada sends the resource only when that is next edited."))
		return true
	case comesFirst || mayComeFirst:
		c.log.Warn(p.Notef(policyWaiting, activationPath, "the policy is lazy. If the resource is on the hub before it, "+
			"Karmada sends the resource only when that is next edited. The plan shows the result after that."))
	}
	return false
}

func (c *cycle) hasDemandOf(p *policy) bool {
	was := c.before
	if was.placement == nil || was.propagatesDeps != p.spec.PropagateDeps {
		return false
	}
	options := *was.options
	options.Suspension.Scheduling = false
	return reflect.DeepEqual(options, p.options.bindingOptions) && samePlacement(&p.spec.Placement, was.placement)
}

// isEditedNow reports whether the resource has an edit that Karmada has still to handle.
func (c *cycle) isEditedNow() bool {
	_, isScaled := c.scenario.Scale[c.Key]
	if earlier := c.before.source; earlier != nil {
		return isScaled && c.wantsOtherReplicas() || isEdited(earlier.Object, c.Object)
	}
	if !c.before.bound || c.before.claim.Key != c.binding.claim || c.before.claim.Name == "" {
		return false
	}
	// A new status changes the resourceVersion too, so that shows an edit only in an object that has no status.
	isNewVersion := c.binding.ref.ResourceVersion != "" && !c.isSyncedVersion() && !c.HasStatus()
	return isNewVersion || c.wantsOtherReplicas()
}

func (c *cycle) wantsOtherReplicas() bool {
	return c.workload != nil && c.workload.replicasIn(c.scenario, c.Key) != c.before.replicas
}

// describeHold says what becomes of a resource whose binding no policy updates.
func (c *cycle) describeHold() string {
	if !c.before.bound {
		return "With no binding, it is placed nowhere."
	}
	text := "It keeps its binding's placement, and an edit is sent only with a new override or a reschedule."
	if c.wantsOtherReplicas() {
		text += fmt.Sprintf(" It keeps %s, and not %d.",
			prose.Count(c.before.replicas, "replica"), c.workload.replicasIn(c.scenario, c.Key))
	}
	if c.before.source == nil && !c.isSyncedVersion() {
		text += " The clusters may have an older version than the manifests."
	}
	return text
}

// warnAboutIgnoredScale fails a what-if that asks for more replicas than a binding with no policy keeps.
func (c *cycle) warnAboutIgnoredScale() {
	if wanted, isScaled := c.scenario.Scale[c.Key]; isScaled && wanted > c.before.replicas {
		c.log.Warnf(split.Unplaced, c.String(), "It gets %d of %s, because no policy updates its binding.",
			c.before.replicas, prose.Count(wanted, "replica"))
	}
}

// warnAboutDispatching warns of the targets that are planned as usual, but are sent nothing.
func (c *cycle) warnAboutDispatching() {
	var suspended, gaining []string
	var had map[string]int32
	for _, t := range c.item.GetTargets() {
		if !c.next.options.suspendsDispatchingTo(t.GetName()) {
			continue
		}
		if had == nil {
			had = core.ReplicasByCluster(c.before.Clusters)
		}
		suspended = append(suspended, t.GetName())
		if t.GetReplicas() > had[t.GetName()] {
			gaining = append(gaining, t.GetName())
		}
	}
	if len(suspended) > 0 {
		c.log.Warnf(dispatchingSuspended, c.String(),
			"Dispatching to %s is suspended. What the plan shows there is sent only when that ends.", prose.List(suspended))
	}
	losesCluster := slices.ContainsFunc(c.before.Clusters, func(t core.TargetCluster) bool { return c.isGone(t.Name) })
	if len(gaining) > 0 && losesCluster {
		c.log.Warnf(split.Unplaced, c.String(), "Replicas move to %s, but do not start while dispatching is suspended.",
			prose.List(gaining))
	}
}
