// Package manifest reads Kubernetes objects from files as people save them, and remembers
// the line of each field. It knows Kubernetes' own kinds, and no multi-cluster system.
package manifest

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Key identifies an object, whatever its API version.
type Key struct{ Group, Kind, Namespace, Name string }

// KeyOf makes the key of an object that something refers to.
func KeyOf(apiVersion, kind, namespace, name string) Key {
	return Key{schema.FromAPIVersionAndKind(apiVersion, kind).Group, kind, namespace, name}
}

// GroupKind is the object's kind, with its API group.
func (k Key) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Kind} }

// IsBuiltIn reports whether the object's API group is one of Kubernetes' own.
func (k Key) IsBuiltIn() bool {
	return !strings.Contains(k.Group, ".") || strings.HasSuffix(k.Group, ".k8s.io")
}

// String is Kind/namespace/name, or Kind/name.
func (k Key) String() string { return path.Join(k.Kind, k.Namespace, k.Name) }

// Compare orders keys by namespace, kind and name.
func (k Key) Compare(other Key) int {
	return cmp.Or(strings.Compare(k.Namespace, other.Namespace), strings.Compare(k.Kind, other.Kind),
		strings.Compare(k.Name, other.Name), strings.Compare(k.Group, other.Group))
}

// Object is one Kubernetes object. Nothing changes it once it is read: an edit makes a copy.
// It is parsed on demand, so it is not safe for concurrent use.
type Object struct {
	Key
	APIVersion string
	Meta       Meta
	// Tree is the whole object, without its managedFields.
	Tree *jsontree.Node
	// managedFields is a JSON list, or empty. It stays text, because few objects need it parsed.
	managedFields string
	origin
}

// Meta is the metadata that plans read, besides the key.
type Meta struct {
	UID               string                  `json:"uid"`
	Labels            map[string]string       `json:"labels"`
	Annotations       map[string]string       `json:"annotations"`
	CreationTimestamp metav1.Time             `json:"creationTimestamp"`
	DeletionTimestamp *metav1.Time            `json:"deletionTimestamp"`
	OwnerReferences   []metav1.OwnerReference `json:"ownerReferences"`
}

// Condition is what plans read of an element of status.conditions.
type Condition struct {
	Type   string `json:"type"`
	Status string `json:"status"`
}

// Deleting reports whether the object is being deleted.
func (o *Object) Deleting() bool { return o.Meta.DeletionTimestamp != nil }

// HasStatus reports whether the object has a status. One that is written by hand has none.
func (o *Object) HasStatus() bool {
	for range o.Tree.Get("status").All() {
		return true
	}
	return false
}

// Notef makes a note about a field, or about the whole object if the path is nil.
// Its message starts with the file, the line, the object and the field.
func (o *Object) Notef(code notes.Code, field fieldpath.Path, format string, args ...any) *umpirev1.Note {
	subject := o.String()
	if len(field) > 0 {
		subject += ": " + field.String()
	}
	note := notes.InFilef(code, o.String(), o.file, o.lineOf(field), "%s: %s", subject, fmt.Sprintf(format, args...))
	return notes.WithField(note, field)
}

// TextNotef is Notef for a line, counted from 1, of a field that holds a text of several lines.
func (o *Object) TextNotef(code notes.Code, field fieldpath.Path, line int, format string, args ...any) *umpirev1.Note {
	line = o.document.LineInText(o.listPath.Join(field), line)
	note := notes.InFilef(code, o.String(), o.file, line, "%s: %s: %s", o, field, fmt.Sprintf(format, args...))
	return notes.WithField(note, field)
}

// IsFolded reports whether a field is written as a folded block (>).
func (o *Object) IsFolded(field fieldpath.Path) bool {
	return o.document.IsFolded(o.listPath.Join(field))
}

// Invalidf is Notef with the code INVALID_FIELD.
func (o *Object) Invalidf(field fieldpath.Path, format string, args ...any) *umpirev1.Note {
	return o.Notef(refusal.InvalidField, field, format, args...)
}

// edited returns a copy of the object with a changed tree.
func (o *Object) edited(change func(*jsontree.Draft)) *Object {
	draft := jsontree.Draft{Root: o.Tree}
	change(&draft)
	clone := *o
	clone.Tree = draft.Root.Snapshot()
	return &clone
}

// withManagedFieldsAside moves managedFields out of the tree.
// It drops the entries for status, which are large and do not affect an apply.
func (o *Object) withManagedFieldsAside() *Object {
	list := o.Tree.Get(managedFieldsPath...)
	if list == nil {
		return o
	}
	var entries []string
	for _, entry := range list.All() {
		if entry.Get("fieldsV1").IsObject() && entry.TextAt("subresource") != "status" {
			entries = append(entries, entry.String())
		}
	}
	o = o.edited(func(d *jsontree.Draft) { _, _ = d.Remove(managedFieldsPath) })
	if len(entries) > 0 {
		o.managedFields = "[" + strings.Join(entries, ",") + "]"
	}
	return o
}

var managedFieldsPath = jsontree.Pointer{"metadata", "managedFields"}

// JSON is the object with its managedFields, which a later plan needs to apply a file over it.
func (o *Object) JSON() string {
	if o.managedFields == "" {
		return o.Tree.String()
	}
	list, _ := jsontree.Parse(o.managedFields, MaxDepth) // it was a part of the object
	return o.edited(func(d *jsontree.Draft) { d.Put(managedFieldsPath, list) }).Tree.String()
}

// origin is where an object is in its file.
type origin struct {
	file     string
	document *yamldoc.Document
	// listPath is the object's path in its document, if that is a list.
	listPath fieldpath.Path
}

func (o origin) lineOf(field fieldpath.Path) int { return o.document.LineOf(o.listPath.Join(field)) }

func (o origin) position() string { return fmt.Sprintf("%s:%d", o.file, o.lineOf(nil)) }
