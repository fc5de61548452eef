package interpreter

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/jsontree"
)

// Reference is an object that follows the one that refers to it. Both are in the same namespace.
type Reference struct {
	APIVersion, Kind, Name string
	// Label is set if the reference is to every object that has this label, with Name as its value.
	Label string
}

const (
	configMap = "ConfigMap"
	secret    = "Secret"
	account   = "ServiceAccount"
	claim     = "PersistentVolumeClaim"
)

// References lists what follows an object under propagateDeps, sorted and without repeats.
func (k Kind) References(object *jsontree.Node) []Reference {
	found := collect(object, k.references)
	slices.SortFunc(found, func(a, b Reference) int {
		return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	})
	return slices.Compact(found)
}

// referrer finds some of the references under a node.
type referrer func(*jsontree.Node) []Reference

func refer(referrers ...referrer) []referrer { return referrers }

func collect(node *jsontree.Node, referrers []referrer) []Reference {
	var found []Reference
	for _, find := range referrers {
		found = append(found, find(node)...)
	}
	return found
}

// under applies referrers to each node that a pattern leads to.
// A pattern is a path with dots, in which * is each element of a list, and a|b is either field.
func under(pattern string, referrers ...referrer) referrer {
	step, rest, isLonger := strings.Cut(pattern, ".")
	if isLonger {
		referrers = refer(under(rest, referrers...))
	}
	fields := strings.Split(step, "|")
	return func(node *jsontree.Node) []Reference {
		var found []Reference
		if step == "*" {
			for _, element := range node.All() {
				found = append(found, collect(element, referrers)...)
			}
			return found
		}
		for _, field := range fields {
			if child := node.Get(field); child != nil {
				found = append(found, collect(child, referrers)...)
			}
		}
		return found
	}
}

// named refers to objects of a core kind, by the names that a pattern leads to.
func named(kind, pattern string) referrer {
	return under(pattern, func(node *jsontree.Node) []Reference {
		name, _ := node.Text()
		if name == "" {
			return nil
		}
		return []Reference{{APIVersion: "v1", Kind: kind, Name: name}}
	})
}

// podAccount leaves out the default account, which every namespace has.
func podAccount(field string) referrer {
	find := named(account, field)
	return func(pod *jsontree.Node) []Reference {
		return slices.DeleteFunc(find(pod), func(r Reference) bool { return r.Name == "default" })
	}
}

var (
	// sharedReferences is what Karmada reads from both a pod's spec and a Workflow's.
	sharedReferences = refer(
		podAccount("serviceAccountName"),
		named(secret, "imagePullSecrets.*.name"),
		under("volumes.*",
			named(configMap, "configMap.name"),
			named(configMap, "projected.sources.*.configMap.name"),
			named(secret, "projected.sources.*.secret.name"),
			named(secret, "azureFile.secretName"),
			named(secret, "csi.nodePublishSecretRef.name"),
			named(secret, "cephfs|cinder|flexVolume|iscsi|rbd|scaleIO|storageos.secretRef.name"),
			named(claim, "persistentVolumeClaim.claimName"),
		),
	)
	podReferences = append(refer(
		named(secret, "volumes.*.secret.secretName"),
		under("containers|initContainers|ephemeralContainers.*",
			named(configMap, "envFrom.*.configMapRef.name"),
			named(secret, "envFrom.*.secretRef.name"),
			named(configMap, "env.*.valueFrom.configMapKeyRef.name"),
			named(secret, "env.*.valueFrom.secretKeyRef.name"),
		),
	), sharedReferences...)
	workflowReferences = refer(
		under("spec", sharedReferences...),
		// Karmada reads a field that a secret volume does not have, so the Secret of a real one does not follow.
		named(secret, "spec.volumes.*.secret.name"),
		named(account, "spec.executor.serviceAccountName"),
		claimTemplates,
	)

	claimTemplates = named(claim, "spec.volumeClaimTemplates.*.metadata.name")
	olderAccount   = podAccount("serviceAccount")
	statefulSetPod = storedPodAt(podTemplate)
	fluxAccount    = named(account, "spec.serviceAccountName")
	ociSecrets     = refer(fluxSecrets("spec", "spec.verify"), named(secret, "spec.certSecretRef.name"))
)

func podAt(pattern string) referrer { return under(pattern, podReferences...) }

// storedPodAt is podAt for Kubernetes' own kinds, where the API server fills serviceAccountName from serviceAccount.
func storedPodAt(pattern string) referrer {
	return under(pattern, func(pod *jsontree.Node) []Reference {
		found := collect(pod, podReferences)
		if name, _ := pod.Get("serviceAccountName").Text(); name == "" {
			found = append(found, olderAccount(pod)...)
		}
		return found
	})
}

// statefulSetReferences leaves out the claims that the set makes from its own templates.
func statefulSetReferences(object *jsontree.Node) []Reference {
	own := map[Reference]bool{}
	for _, r := range claimTemplates(object) {
		own[r] = true
	}
	return slices.DeleteFunc(statefulSetPod(object), func(r Reference) bool { return own[r] })
}

func serviceImportReferences(object *jsontree.Node) []Reference {
	name, _ := object.Get("metadata", "name").Text()
	service := "derived-" + name
	return []Reference{
		{APIVersion: "v1", Kind: "Service", Name: service},
		{APIVersion: "discovery.k8s.io/v1", Kind: "EndpointSlice", Name: service, Label: "kubernetes.io/service-name"},
	}
}

// fluxSecrets refers to the Secret in the secretRef of each of these fields.
func fluxSecrets(fields ...string) referrer {
	var referrers []referrer
	for _, field := range fields {
		referrers = append(referrers, named(secret, field+".secretRef.name"))
	}
	return func(object *jsontree.Node) []Reference { return collect(object, referrers) }
}

func helmValuesReferences(object *jsontree.Node) []Reference {
	var found []Reference
	for _, source := range object.Get("spec", "valuesFrom").All() {
		if kind, _ := source.Get("kind").Text(); kind == secret || kind == configMap {
			found = append(found, named(kind, "name")(source)...)
		}
	}
	return found
}

// ociRepositoryReferences finds nothing without a serviceAccountName, because Karmada's script then fails.
func ociRepositoryReferences(object *jsontree.Node) []Reference {
	if _, given := object.Get("spec", "serviceAccountName").Text(); !given {
		return nil
	}
	return append(collect(object, ociSecrets), fluxAccount(object)...)
}

// CanFollow reports whether a Reference can be to such an object.
func CanFollow(kind schema.GroupKind) bool {
	followers := []string{configMap, secret, account, claim, "Service", "EndpointSlice.discovery.k8s.io"}
	return slices.Contains(followers, kind.String())
}
