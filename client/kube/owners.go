package kube

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/prose"
)

// The annotations that record who owns an object.
const (
	// OwnerAnnotation holds the exclusive owner, as the JSON of an [Owner].
	OwnerAnnotation = "umpire/owner"
	// TierAnnotation holds the exclusive owner's tier, in base 10.
	TierAnnotation = "umpire/tier"
	// CoOwnersAnnotation holds the co-owners, as a JSON list of [Owner].
	CoOwnersAnnotation = "umpire/co-owners"
)

// Owner identifies an owner. Two owners are the same when their API group, kind, namespace
// and name are equal, so an owner that is deleted and recreated keeps its objects. They are
// different owners if their UIDs differ and only one of them sets [Claim.SameCluster].
type Owner struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Namespace  string    `json:"namespace,omitempty"`
	Name       string    `json:"name"`
	UID        types.UID `json:"uid,omitempty"`
}

// String gives KIND/NAMESPACE/NAME, or KIND/NAME for a cluster-scoped owner.
func (o Owner) String() string { return path.Join(o.Kind, o.Namespace, o.Name) }

func (o Owner) groupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).GroupKind()
}

func (o Owner) sameName(other Owner) bool {
	return o.Name == other.Name && o.Namespace == other.Namespace && o.groupKind() == other.groupKind()
}

// ownerRecord is an owner as the annotations hold it.
type ownerRecord struct {
	Owner
	SameCluster bool      `json:"sameCluster,omitempty"`
	Created     time.Time `json:"created,omitzero"`
}

func (r ownerRecord) sameUID(other ownerRecord) bool {
	return r.sameName(other.Owner) && r.UID == other.UID
}

// sameOwner reports whether both are one owner, which may have been recreated.
func (r ownerRecord) sameOwner(other ownerRecord) bool {
	return r.sameName(other.Owner) && (r.UID == other.UID || r.SameCluster == other.SameCluster)
}

// createdAfter reports whether r is a different object that is known to be newer.
func (r ownerRecord) createdAfter(other ownerRecord) bool {
	return r.UID != other.UID && !other.Created.IsZero() && r.Created.After(other.Created)
}

// newRecord takes the kind from the scheme, because a typed object's TypeMeta is usually empty.
func (a *Adapter) newRecord(owner ctrlclient.Object) (ownerRecord, error) {
	kind, err := a.types.GroupVersionKindFor(owner)
	if err != nil {
		return ownerRecord{}, fmt.Errorf("find the kind of %s: %w", prose.Quote(owner.GetName()), err)
	}
	return ownerRecord{
		Owner: Owner{
			APIVersion: kind.GroupVersion().String(),
			Kind:       kind.Kind,
			Namespace:  owner.GetNamespace(),
			Name:       owner.GetName(),
			UID:        owner.GetUID(),
		},
		Created: owner.GetCreationTimestamp().UTC().Truncate(time.Second),
	}, nil
}

// RecordedOwner returns the exclusive owner in an object's annotations, or nil if there is none.
func RecordedOwner(object ctrlclient.Object) (*Owner, error) {
	r, err := readOwner(object)
	if r == nil {
		return nil, err
	}
	return &r.Owner, nil
}

func readOwner(object ctrlclient.Object) (*ownerRecord, error) {
	text, found := object.GetAnnotations()[OwnerAnnotation]
	if !found {
		return nil, nil
	}
	var owner ownerRecord
	if err := json.Unmarshal([]byte(text), &owner); err != nil || owner.Name == "" {
		return nil, annotationError(object, OwnerAnnotation, "a JSON object with a name")
	}
	return &owner, nil
}

func annotationError(object ctrlclient.Object, key, want string) error {
	return fmt.Errorf("the annotation %s of %s must be %s, not %s", key,
		path.Join(object.GetNamespace(), object.GetName()), want, prose.Quote(object.GetAnnotations()[key]))
}

// ownerMetadata is a copy of an object's annotations, labels and owner references. Only writeTo changes the object.
type ownerMetadata struct {
	namespace string
	// owner and coOwners replace their annotations in writeTo.
	owner       *ownerRecord
	coOwners    []ownerRecord
	annotations map[string]string
	labels      map[string]string
	references  []metav1.OwnerReference
}

func readOwnerMetadata(object ctrlclient.Object, ignoreInvalidOwner bool) (*ownerMetadata, error) {
	owner, err := readOwner(object)
	if err != nil && !ignoreInvalidOwner {
		return nil, err
	}
	m := &ownerMetadata{
		namespace:   object.GetNamespace(),
		owner:       owner,
		annotations: map[string]string{},
		labels:      maps.Clone(object.GetLabels()),
		references:  slices.Clone(object.GetOwnerReferences()),
	}
	maps.Copy(m.annotations, object.GetAnnotations())
	if text, found := m.annotations[CoOwnersAnnotation]; found && json.Unmarshal([]byte(text), &m.coOwners) != nil {
		return nil, annotationError(object, CoOwnersAnnotation, "a JSON list of owners")
	}
	return m, nil
}

// owners lists the recorded owner and the co-owners, in a new slice.
func (m *ownerMetadata) owners() []ownerRecord {
	if m.owner == nil {
		return slices.Clone(m.coOwners)
	}
	return append([]ownerRecord{*m.owner}, m.coOwners...)
}

// writeTo sets the object's annotations, labels and references, and reports whether they changed.
func (m *ownerMetadata) writeTo(object ctrlclient.Object) (changed bool) {
	delete(m.annotations, OwnerAnnotation)
	delete(m.annotations, CoOwnersAnnotation)
	if m.owner != nil {
		m.annotations[OwnerAnnotation] = toJSON(m.owner)
	}
	if len(m.coOwners) > 0 {
		m.annotations[CoOwnersAnnotation] = toJSON(m.coOwners)
	}
	// Setting nil removes the field from an unstructured object.
	if len(m.annotations) == 0 {
		m.annotations = nil
	}
	if len(m.references) == 0 {
		m.references = nil
	}
	if !maps.Equal(m.annotations, object.GetAnnotations()) {
		object.SetAnnotations(m.annotations)
		changed = true
	}
	if !maps.Equal(m.labels, object.GetLabels()) {
		object.SetLabels(m.labels)
		changed = true
	}
	if !equality.Semantic.DeepEqual(m.references, object.GetOwnerReferences()) {
		object.SetOwnerReferences(m.references)
		changed = true
	}
	return changed
}

func toJSON[T *ownerRecord | []ownerRecord](value T) string {
	text, _ := json.Marshal(value) // strings, and times that came from JSON, always encode
	return string(text)
}
