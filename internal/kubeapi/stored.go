package kubeapi

import (
	"reflect"
	"slices"
	"strconv"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/jsontype"
)

// Assigned stands for a string that only the server can choose, such as a uid or a cluster IP.
const Assigned = "assigned-by-the-server"

// Stored returns an object as the API server returns it after a create: with its defaults, and without empty fields.
// It keeps unknown fields, because a newer server may know them. It does not rewrite quantities.
// An object of a kind that is not built in only gains the metadata that every object has.
func Stored(object *jsontree.Node) *jsontree.Node {
	object = FoldStringData(object)
	if kind := KindOf(object); kind.IsBuiltIn() {
		object = store(jsontype.Of(kind.goType), object)
	}
	v := edit(object)
	v.dropIfEmpty("metadata", "labels")
	v.dropIfEmpty("metadata", "annotations")
	v.fill(`{"uid":"`+Assigned+`","resourceVersion":"1","creationTimestamp":"1970-01-01T00:00:00Z"}`, "metadata")
	if v.has("spec") && KindOf(object).goType != reflect.TypeFor[core.Service]() {
		v.fill(`{"generation":1}`, "metadata")
	}
	return v.Root.Snapshot()
}

// Labels returns the labels of the stored object. It reports false for a kind that gets no labels from the server.
func Labels(object *jsontree.Node) (map[string]string, bool) {
	labelled := []reflect.Type{
		reflect.TypeFor[batch.Job](), reflect.TypeFor[core.Namespace](), reflect.TypeFor[core.ReplicationController](),
	}
	if !slices.Contains(labelled, KindOf(object).goType) {
		return nil, false
	}
	labels := map[string]string{}
	for key, label := range Stored(object).Get("metadata", "labels").All() {
		labels[key] = label.TextAt()
	}
	return labels, true
}

// FoldStringData moves a Secret's stringData into its data. It returns any other object as it is.
func FoldStringData(object *jsontree.Node) *jsontree.Node {
	stringData := object.Get("stringData")
	if stringData == nil || KindOf(object).goType != reflect.TypeFor[core.Secret]() {
		return object
	}
	v := edit(object)
	for key, entry := range stringData.All() {
		text, isText := entry.Text()
		if !isText && !entry.IsNull() {
			return object // the server refuses it
		}
		v.Put(jsontree.Pointer{"data", key}, parse(toJSON(append([]byte{}, text...))))
	}
	v.drop("stringData")
	return v.Root.Snapshot()
}

// store leaves a value of the wrong type as it is.
func store(t *jsontype.Type, node *jsontree.Node) *jsontree.Node {
	if !t.Holds(node) {
		return node
	}
	v := edit(node)
	if t.Kind == reflect.Struct {
		for name, field := range node.All() {
			if isUnset(field, t.Declared(name)) {
				v.drop(name)
			}
		}
		if setDefaults := defaults[t.Go]; setDefaults != nil {
			setDefaults(v)
		}
		v.fill(zeroOf(t.Go))
	}
	index := 0
	for key, child := range v.Root.All() {
		if t.Kind == reflect.Slice {
			key = strconv.Itoa(index)
			index++
		}
		if childType := t.Child(key); childType != nil && childType.Holds(child) {
			_ = v.Replace(jsontree.Pointer{key}, store(childType, child)) // the child exists
		}
	}
	return v.Root
}

// isUnset reports whether a field decodes to the same as no field. The type is nil for an unknown field.
func isUnset(field *jsontree.Node, goType reflect.Type) bool {
	switch {
	case goType == nil:
		return false
	case goType.Kind() == reflect.Pointer, goType.Kind() == reflect.Struct && field.IsObject():
		return field.IsNull()
	}
	return isEmpty(field)
}

func isEmpty(node *jsontree.Node) bool {
	return node == nil || slices.Contains([]string{"null", "false", "0", `""`, "{}", "[]"}, node.String())
}

// value is a part of an object while it gets its defaults.
type value struct{ jsontree.Draft }

func edit(node *jsontree.Node) *value { return &value{jsontree.Draft{Root: node.Snapshot()}} }

func (v *value) has(path ...string) bool { return !isEmpty(v.Root.Get(path...)) }

func (v *value) text(path ...string) string { return v.Root.TextAt(path...) }

func (v *value) drop(path ...string) {
	if v.Root.Get(path...) != nil {
		_, _ = v.Remove(path) // it exists
	}
}

func (v *value) dropIfEmpty(path ...string) {
	if !v.has(path...) {
		v.drop(path...)
	}
}

// fill gives the object at path each field of a JSON object that it lacks.
func (v *value) fill(fields string, path ...string) { v.fillFrom(parse(fields), path...) }

func (v *value) fillFrom(fields *jsontree.Node, path ...string) {
	for name, field := range fields.All() {
		v.setIfAbsent(field, append(slices.Clip(path), name)...)
	}
}

func (v *value) fillIf(condition bool, fields string, path ...string) {
	if condition {
		v.fill(fields, path...)
	}
}

// setIfAbsent does nothing with a nil field.
func (v *value) setIfAbsent(field *jsontree.Node, path ...string) {
	old := v.Root.Get(path...)
	if field != nil && (old == nil || old.IsNull()) {
		v.Put(path, field.Snapshot())
	}
}

// each edits the objects in the list at path.
func (v *value) each(change func(*value), path ...string) {
	index := 0
	for _, element := range v.Root.Get(path...).All() {
		if element.IsObject() && v.Root.Get(path...).IsArray() {
			edited := edit(element)
			change(edited)
			_ = v.Replace(append(slices.Clip(path), strconv.Itoa(index)), edited.Root) // the element exists
		}
		index++
	}
}
