// Package manifest reads Kubernetes objects from files as people have them, and
// remembers where each came from.
package manifest

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Key identifies an object, whatever its API version.
type Key struct{ Group, Kind, Namespace, Name string }

// KeyOf makes the key of an object that something refers to.
func KeyOf(apiVersion, kind, namespace, name string) Key {
	group, _, found := strings.Cut(apiVersion, "/")
	if !found {
		group = ""
	}
	return Key{group, kind, namespace, name}
}

// String is Kind/namespace/name, or Kind/name.
func (k Key) String() string { return path.Join(k.Kind, k.Namespace, k.Name) }

// Compare orders keys by namespace, kind and name.
func (k Key) Compare(other Key) int {
	return cmp.Or(strings.Compare(k.Namespace, other.Namespace), strings.Compare(k.Kind, other.Kind),
		strings.Compare(k.Name, other.Name), strings.Compare(k.Group, other.Group))
}

// Object is one Kubernetes object.
type Object struct {
	Key
	APIVersion string
	Meta       Meta
	// Tree is the whole object, with its namespace filled in and its managedFields left out.
	Tree *jsontree.Node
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

// Deleting reports whether the object is being deleted.
func (o *Object) Deleting() bool { return o.Meta.DeletionTimestamp != nil }

// HasStatus reports whether the object has a status, as one written by hand does not.
func (o *Object) HasStatus() bool {
	for range o.Tree.Get("status").All() {
		return true
	}
	return false
}

// Notef makes a note about a field such as spec.rules[0].name, or about the whole
// object if field is empty. Its message starts with file, line, object and field.
func (o *Object) Notef(code notes.Code, field fieldpath.Path, format string, args ...any) *umpirev1.Note {
	about := o.String()
	if len(field) > 0 {
		about += ": " + field.String()
	}
	note := notes.InFilef(code, o.String(), o.file, o.document.LineOf(fieldpath.Parse(o.within).Join(field)), "%s: %s", about, fmt.Sprintf(format, args...))
	return notes.WithField(note, field)
}

// origin is where an object stands in its file.
type origin struct {
	file     string
	document *yamldoc.Document
	within   string // its path in a List
}

func (o origin) position(field string) string {
	return fmt.Sprintf("%s:%d", o.file, o.document.LineOf(fieldpath.Parse(join(o.within, field))))
}

func join(path, field string) string {
	if path == "" || field == "" {
		return path + field
	}
	return path + "." + field
}
