package override

import (
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
)

func under(parent jsontree.Pointer, keys ...string) []jsontree.Pointer {
	paths := make([]jsontree.Pointer, len(keys))
	for i, key := range keys {
		paths[i] = below(parent, key)
	}
	return paths
}

var (
	annotationsPath = jsontree.Pointer{"metadata", "annotations"}

	neverSent = append(under(jsontree.Pointer{"metadata"},
		"uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "generation", "resourceVersion",
		"selfLink", "managedFields", "finalizers", "ownerReferences"), jsontree.Pointer{"status"})
	revisions    = under(annotationsPath, "deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history")
	clusterIPs   = under(jsontree.Pointer{"spec"}, "clusterIP", "clusterIPs")
	selectedNode = under(annotationsPath, "volume.kubernetes.io/selected-node")
	accountToken = append(under(annotationsPath, "kubernetes.io/service-account.uid"), jsontree.Pointer{"data"})
	jobLifetime  = under(jsontree.Pointer{"spec"}, "ttlSecondsAfterFinished")
	jobIdentity  = slices.Concat(
		under(jsontree.Pointer{"spec", "selector", "matchLabels"}, "controller-uid", "batch.kubernetes.io/controller-uid"),
		under(jsontree.Pointer{"spec", "template", "metadata", "labels"},
			"controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name"))
)

// notSentOfKind lists the fields that Karmada removes besides neverSent. It looks at the kind, and not at its group.
func notSentOfKind(object *jsontree.Node) []jsontree.Pointer {
	switch object.TextAt("kind") {
	case "Deployment":
		return revisions
	case "Job":
		if manual := object.Get("spec", "manualSelector"); manual != nil && manual.String() == "true" {
			return jobLifetime
		}
		return slices.Concat(jobLifetime, jobIdentity)
	case "Service":
		if ip, isSet := object.Get("spec", "clusterIP").Text(); isSet && ip != "None" {
			return clusterIPs
		}
	case "Secret":
		if object.TextAt("type") == "kubernetes.io/service-account-token" {
			return accountToken
		}
	case "PersistentVolumeClaim":
		if object.TextAt(selectedNode[0]...) != "" {
			return selectedNode
		}
	case "ServiceAccount":
		return generatedTokens(object)
	}
	return nil
}

// generatedTokens lists the last one first, so that a removal does not move the others.
func generatedTokens(account *jsontree.Node) (paths []jsontree.Pointer) {
	prefix := account.TextAt("metadata", "name") + "-token-"
	for i := length(account.Get("secrets")) - 1; i >= 0; i-- {
		if index := strconv.Itoa(i); strings.HasPrefix(account.TextAt("secrets", index, "name"), prefix) {
			paths = append(paths, jsontree.Pointer{"secrets", index})
		}
	}
	return paths
}

// prune returns the shown object without the fields that Karmada removes after the overrides.
func (r *rendering) prune() *jsontree.Node {
	for _, paths := range [][]jsontree.Pointer{neverSent, notSentOfKind(r.edited.Root)} {
		for _, path := range paths {
			if r.shown.Root.Get(path...) != nil {
				r.warnOfPruned(path)
				drop(&r.shown, path)
			}
		}
	}
	return r.shown.Root
}

func (r *rendering) warnOfPruned(path jsontree.Pointer) {
	for _, w := range r.written {
		if len(w.path) >= len(path) && slices.Equal(w.path[:len(path)], path) {
			r.result.Warnings = append(r.result.Warnings, w.finding(overrideNoEffect,
				"does nothing, because Karmada removes %s after the overrides", prose.Clip(path.String())))
		}
	}
}
