package live

import (
	"cmp"
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

type groupKind struct{ group, kind string }

type key struct {
	groupKind
	namespace, name string
}

// object is a manifest, and the little of it that says what else to read.
type object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Meta       struct {
		Name      string                  `json:"name"`
		Namespace string                  `json:"namespace"`
		Labels    map[string]string       `json:"labels"`
		Owners    []metav1.OwnerReference `json:"ownerReferences"`
	} `json:"metadata"`
	text []byte
	// from is the resource that served it, or nil if it is from a file.
	from *resource
	// selected is whether a Karmada policy selects it at this version.
	selected bool
}

func (o *object) key() key {
	return key{groupKind{groupOf(o.APIVersion), o.Kind}, o.Meta.Namespace, o.Meta.Name}
}

// decode fills in what it can. Planning reads the same text, and reports its faults by file and line.
func decode[T any](text []byte) (value T) {
	_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &value)
	return value
}

func specOf[T any](o *object) T {
	return decode[struct {
		Spec T `json:"spec"`
	}](o.text).Spec
}

// fields is an object as it arrives. Raw values keep every digit of a number.
type fields map[string]json.RawMessage

// received drops an object's managedFields, and gives it the type that the items of a list leave out.
func received(res *resource, f fields) (*object, error) {
	meta := decode[fields](f["metadata"])
	if meta == nil {
		return nil, &statusError{message: "the API server sent one of " + res.String() + " with no metadata"}
	}
	delete(meta, "managedFields")
	// Strings, and what has just been decoded, always encode.
	f["metadata"], _ = json.Marshal(meta)
	f["apiVersion"], _ = json.Marshal(res.apiVersion)
	f["kind"], _ = json.Marshal(res.Kind)
	text, _ := json.Marshal(f)
	o := decode[object](text)
	o.text, o.from = text, res
	return &o, nil
}

// objectsIn reads the user's files. Every object gets a namespace, even one whose kind has none.
func objectsIn(files []*umpirev1.File, namespace string) (objects []*object) {
	var add func(text []byte, apiVersion, kind string)
	add = func(text []byte, apiVersion, kind string) {
		o := decode[object](text)
		o.APIVersion, o.Kind = cmp.Or(o.APIVersion, apiVersion), cmp.Or(o.Kind, kind)
		items := decode[[]json.RawMessage](text)
		itemKind, listed := strings.CutSuffix(o.Kind, "List")
		if listed {
			items = decode[[]json.RawMessage](decode[fields](text)["items"])
		}
		for _, item := range items {
			if decode[fields](item) != nil {
				add(item, o.APIVersion, itemKind)
			}
		}
		if items == nil && o.Meta.Name != "" {
			o.text, o.Meta.Namespace = text, cmp.Or(o.Meta.Namespace, namespace)
			objects = append(objects, &o)
		}
	}
	for _, file := range files {
		for document := range yamldoc.Read([]byte(file.GetContent())) {
			if document.Err == nil {
				add(document.JSON, "", "")
			}
		}
	}
	return objects
}
