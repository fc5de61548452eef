package karmada

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var (
	customizationKind = fleet.Kind{
		Group: "config.karmada.io", Kind: "ResourceInterpreterCustomization", ClusterScoped: true, HoldsTemplates: true,
		Unmodelled: true,
	}
	interpreterWebhookKind = fleet.Kind{
		Group: "config.karmada.io", Kind: "ResourceInterpreterWebhookConfiguration", ClusterScoped: true,
		Unmodelled: true,
	}
)

// operation is something that a user's interpreter can do, and that can change a plan.
type operation struct{ field, webhookName, description string }

var (
	readsReplicas     = operation{"replicaResource", "InterpretReplica", "reads its replicas"}
	readsComponents   = operation{"componentResource", "InterpretComponent", "reads its components"}
	writesReplicas    = operation{"replicaRevision", "ReviseReplica", "writes its replicas"}
	findsDependencies = operation{"dependencyInterpretation", "InterpretDependency", "finds its dependencies"}
)

// customInterpreters is the user's own Lua scripts and webhooks. They go before those that Karmada ships.
type customInterpreters struct {
	scripts  map[schema.GroupVersionKind][]*manifest.Object
	webhooks []webhookRule
}

type webhookRule struct {
	Operations []string `json:"operations"`
	Groups     []string `json:"apiGroups"`
	Versions   []string `json:"apiVersions"`
	Kinds      []string `json:"kinds"`
	source     *manifest.Object
}

func loadCustomInterpreters(f *fleet.Fleet) *customInterpreters {
	ci := &customInterpreters{scripts: map[schema.GroupVersionKind][]*manifest.Object{}}
	for _, o := range manifest.OfKinds(f.Objects, customizationKind) {
		var target objectReference
		if err := o.Decode(&target, "spec", "target"); err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		gvk := schema.FromAPIVersionAndKind(target.APIVersion, target.Kind)
		ci.scripts[gvk] = append(ci.scripts[gvk], o)
	}
	for _, o := range manifest.OfKinds(f.Objects, interpreterWebhookKind) {
		var webhooks []struct {
			Rules []webhookRule `json:"rules"`
		}
		if err := o.Decode(&webhooks, "webhooks"); err != nil {
			f.Errors = append(f.Errors, err)
			continue
		}
		for _, webhook := range webhooks {
			for _, rule := range webhook.Rules {
				rule.source = o
				ci.webhooks = append(ci.webhooks, rule)
			}
		}
	}
	return ci
}

// find returns the user's interpreter that does an operation for an object, or nil.
func (ci *customInterpreters) find(o *manifest.Object, op operation) *manifest.Object {
	if len(ci.scripts)+len(ci.webhooks) == 0 {
		return nil
	}
	gvk := gvkOf(o)
	for _, source := range ci.scripts[gvk] {
		if script, _ := source.Tree.Get("spec", "customizations", op.field, "luaScript").Text(); script != "" {
			return source
		}
	}
	has := func(list []string, value string) bool {
		return slices.Contains(list, value) || slices.Contains(list, "*")
	}
	for _, r := range ci.webhooks {
		if has(r.Operations, op.webhookName) && has(r.Groups, gvk.Group) && has(r.Versions, gvk.Version) &&
			has(r.Kinds, gvk.Kind) {
			return r.source
		}
	}
	return nil
}

// warning returns nil if no interpreter of the user's does the operation for the object.
func (ci *customInterpreters) warning(o *manifest.Object, op operation) *umpirev1.Note {
	source := ci.find(o, op)
	if source == nil {
		return nil
	}
	return notes.Newf(fleet.NotModelled, o.String(), "%s %s. The plan cannot run that, so the answer may differ.",
		source.Key, op.description)
}
