// Package hub reads Karmada's objects into the scheduler's values, and builds the patches of a binding.
//
// An object is converted once, while it is decoded, and keeps nothing else of its spec and status. Only broken
// metadata fails the decoding, so one odd object cannot stop a list or a watch.
package hub

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The kinds. A scheme needs a Go type for each. What is converted never changes, so copies share it.
type (
	// ResourceBinding is Karmada's ResourceBinding.
	ResourceBinding struct{ Binding }
	// ClusterResourceBinding is Karmada's ClusterResourceBinding.
	ClusterResourceBinding struct{ Binding }
	// PropagationPolicy is a part of Karmada's PropagationPolicy.
	PropagationPolicy struct{ Policy }
	// ClusterPropagationPolicy is a part of Karmada's ClusterPropagationPolicy.
	ClusterPropagationPolicy struct{ Policy }
)

// Header is what every object has.
type Header struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
}

func (h *Header) clone() Header { return Header{h.TypeMeta, *h.DeepCopy()} }

// DeepCopyObject implements runtime.Object.
func (o *ResourceBinding) DeepCopyObject() runtime.Object {
	return &ResourceBinding{Binding{o.clone(), o.bindingBody}}
}

// DeepCopyObject implements runtime.Object.
func (o *ClusterResourceBinding) DeepCopyObject() runtime.Object {
	return &ClusterResourceBinding{Binding{o.clone(), o.bindingBody}}
}

// DeepCopyObject implements runtime.Object.
func (o *PropagationPolicy) DeepCopyObject() runtime.Object {
	return &PropagationPolicy{Policy{o.clone(), o.lazyPlacement}}
}

// DeepCopyObject implements runtime.Object.
func (o *ClusterPropagationPolicy) DeepCopyObject() runtime.Object {
	return &ClusterPropagationPolicy{Policy{o.clone(), o.lazyPlacement}}
}

// DeepCopyObject implements runtime.Object.
func (o *Cluster) DeepCopyObject() runtime.Object { return &Cluster{o.clone(), o.clusterBody} }

// List is a list of one kind. Copies share the items.
type List[T any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []T `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (l *List[T]) DeepCopyObject() runtime.Object {
	return &List[T]{l.TypeMeta, *l.DeepCopy(), slices.Clone(l.Items)}
}

// Kind is one of the kinds that the scheduler watches.
type Kind struct {
	schema.GroupVersionKind
	Scope  meta.RESTScope
	Object client.Object
	List   client.ObjectList
}

// Kinds returns every kind, each with a new empty object and list.
func Kinds() []Kind {
	work := schema.GroupVersion{Group: "work.karmada.io", Version: "v1alpha2"}.WithKind
	policy := schema.GroupVersion{Group: "policy.karmada.io", Version: "v1alpha1"}.WithKind
	cluster := schema.GroupVersion{Group: "cluster.karmada.io", Version: "v1alpha1"}.WithKind
	namespaced, root := meta.RESTScopeNamespace, meta.RESTScopeRoot
	return []Kind{
		{work("ResourceBinding"), namespaced, &ResourceBinding{}, &List[ResourceBinding]{}},
		{work("ClusterResourceBinding"), root, &ClusterResourceBinding{}, &List[ClusterResourceBinding]{}},
		{policy("PropagationPolicy"), namespaced, &PropagationPolicy{}, &List[PropagationPolicy]{}},
		{policy("ClusterPropagationPolicy"), root, &ClusterPropagationPolicy{}, &List[ClusterPropagationPolicy]{}},
		{cluster("Cluster"), root, &Cluster{}, &List[Cluster]{}},
	}
}

// NewScheme returns a scheme with every kind.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	for _, kind := range Kinds() {
		version := kind.GroupVersion()
		scheme.AddKnownTypeWithName(kind.GroupVersionKind, kind.Object)
		scheme.AddKnownTypeWithName(version.WithKind(kind.Kind+"List"), kind.List)
		metav1.AddToGroupVersion(scheme, version)
	}
	return scheme
}

// NewMapper returns a mapper with every kind, so that no discovery is needed.
func NewMapper() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range Kinds() {
		mapper.Add(kind.GroupVersionKind, kind.Scope)
	}
	return mapper
}

// Key is "namespace/name", or "name" for an object with no namespace.
func (h *Header) Key() string { return key(h.Namespace, h.Name) }

func key(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "/" + name
}
