package kube

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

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

// Owner identifies an owner. Two owners are the same when API group, kind,
// namespace and name agree, so one that is deleted and recreated keeps what it held.
// A namesake on the other side of [Claim.SameCluster] is another owner.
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

// record is an owner as the annotations hold it.
type record struct {
	Owner
	SameCluster bool      `json:"sameCluster,omitempty"`
	Created     time.Time `json:"created,omitzero"`
}

func (r record) sameUID(other record) bool { return r.sameName(other.Owner) && r.UID == other.UID }

// is reports whether both are one owner, which may have been recreated.
func (r record) is(other record) bool {
	return r.sameUID(other) || r.sameName(other.Owner) && r.SameCluster == other.SameCluster
}

// succeeds reports whether r is known to have been created after other.
func (r record) succeeds(other record) bool {
	return r.UID != other.UID && !other.Created.IsZero() && r.Created.After(other.Created)
}

// identify goes through the scheme, since a typed object's TypeMeta is usually empty.
func (a *Adapter) identify(object ctrlclient.Object) (record, error) {
	kind, err := a.types.GroupVersionKindFor(object)
	if err != nil {
		return record{}, fmt.Errorf("find the kind of %s: %w", prose.Quote(object.GetName()), err)
	}
	return record{Created: object.GetCreationTimestamp().UTC().Truncate(time.Second), Owner: Owner{
		APIVersion: kind.GroupVersion().String(), Kind: kind.Kind,
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
	}}, nil
}

// RecordedOwner returns the exclusive owner in an object's annotations, or nil if there is none.
func RecordedOwner(object ctrlclient.Object) (*Owner, error) {
	r, err := recordedOwner(object)
	if r == nil {
		return nil, err
	}
	return &r.Owner, nil
}

func recordedOwner(object ctrlclient.Object) (*record, error) {
	text, found := object.GetAnnotations()[OwnerAnnotation]
	if !found {
		return nil, nil
	}
	var owner record
	if err := json.Unmarshal([]byte(text), &owner); err != nil || owner.Name == "" {
		return nil, unreadable(object, OwnerAnnotation, "a JSON object with a name")
	}
	return &owner, nil
}

func recordedCoOwners(object ctrlclient.Object) ([]record, error) {
	text, found := object.GetAnnotations()[CoOwnersAnnotation]
	var owners []record
	if found && json.Unmarshal([]byte(text), &owners) != nil {
		return nil, unreadable(object, CoOwnersAnnotation, "a JSON list of owners")
	}
	return owners, nil
}

func unreadable(object ctrlclient.Object, key, want string) error {
	return fmt.Errorf("the annotation %s of %s must be %s, not %s", key,
		path.Join(object.GetNamespace(), object.GetName()), want, prose.Quote(object.GetAnnotations()[key]))
}

// marks is a copy of an object's annotations and references, to edit and then store.
type marks struct {
	namespace string
	// owner and coOwners replace their annotations when the marks are stored.
	owner       *record
	coOwners    []record
	annotations map[string]string
	references  []metav1.OwnerReference
}

func marksOf(object ctrlclient.Object) *marks {
	m := &marks{namespace: object.GetNamespace(), annotations: map[string]string{}, references: slices.Clone(object.GetOwnerReferences())}
	maps.Copy(m.annotations, object.GetAnnotations())
	return m
}

func encode[T *record | []record](value T) string {
	text, _ := json.Marshal(value) // strings, and times that came from JSON, always encode
	return string(text)
}

// holders lists the recorded owner and co-owners.
func (m *marks) holders() []record {
	if m.owner == nil {
		return slices.Clone(m.coOwners)
	}
	return append([]record{*m.owner}, m.coOwners...)
}

// renew brings an owner's records up to date, in both roles.
func (m *marks) renew(self record) {
	if m.owner != nil && m.owner.is(self) {
		m.owner = &self
	}
	if i := slices.IndexFunc(m.coOwners, self.is); i >= 0 {
		m.coOwners = slices.Insert(slices.DeleteFunc(m.coOwners, self.is), i, self)
	}
}

// store reports whether the object changed. Empty marks are stored as nil, which
// removes the field from an unstructured object.
func (m *marks) store(object ctrlclient.Object) (changed bool) {
	delete(m.annotations, OwnerAnnotation)
	delete(m.annotations, CoOwnersAnnotation)
	if m.owner != nil {
		m.annotations[OwnerAnnotation] = encode(m.owner)
	}
	if len(m.coOwners) > 0 {
		m.annotations[CoOwnersAnnotation] = encode(m.coOwners)
	}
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
	if !slices.EqualFunc(m.references, object.GetOwnerReferences(), sameReference) {
		object.SetOwnerReferences(m.references)
		changed = true
	}
	return changed
}

func sameReference(a, b metav1.OwnerReference) bool {
	return a.APIVersion == b.APIVersion && a.Kind == b.Kind && a.Name == b.Name && a.UID == b.UID &&
		isSet(a.Controller) == isSet(b.Controller) && isSet(a.BlockOwnerDeletion) == isSet(b.BlockOwnerDeletion)
}

func isSet(flag *bool) bool { return flag != nil && *flag }
