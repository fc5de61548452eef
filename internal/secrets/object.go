// Package secrets keeps the values of Kubernetes Secrets out of what is shown and stored.
package secrets

import (
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
)

const (
	// Mask replaces a value.
	Mask = "(masked)"
	// MaskChanged replaces a value that differs from an earlier one.
	MaskChanged = "(masked, changed)"
	// LastApplied is the annotation in which kubectl keeps a copy of the whole object.
	LastApplied = "kubectl.kubernetes.io/last-applied-configuration"
)

// valueFields are the fields that hold a Secret's values.
var valueFields = []string{"data", "stringData"}

// IsSecret reports whether an object is a Secret, or may be one: a typed Go object is often encoded with no kind.
func IsSecret(object *jsontree.Node) bool {
	return kindIs(object, "Secret") || object.TextAt("kind") == "" && hasData(object)
}

// isNestedSecret is false for a reference, which has only a kind and a name, and for a map that only has a key "data".
func isNestedSecret(node *jsontree.Node) bool {
	return IsSecret(node) && (node.Get("metadata") != nil || node.Get("kind") != nil && hasData(node))
}

func hasData(object *jsontree.Node) bool {
	return object.Get("data") != nil || object.Get("stringData") != nil
}

func kindIs(object *jsontree.Node, kind string) bool {
	return strings.EqualFold(object.TextAt("kind"), kind)
}

// MaskObject returns the object with the values of every Secret in it masked: the object itself, those at any depth
// below it, and those in its strings. The earlier version of the object may be nil.
// A value that differs from the earlier one becomes MaskChanged, so that a diff still shows the change.
func MaskObject(object, earlier *jsontree.Node) *jsontree.Node {
	masked, _ := maskObject(object, earlier)
	return masked
}

// maskObject also reports whether it found a Secret, even one with no values.
func maskObject(object, earlier *jsontree.Node) (masked *jsontree.Node, found bool) {
	if object == nil {
		return nil, false
	}
	isSecret := IsSecret(object) || IsSecret(earlier)
	if !isSecret && !mayHoldSecret(object.String()) {
		return object, false
	}
	m := masker{draft: jsontree.Draft{Root: object.Snapshot()}}
	m.visit(nil, m.draft.Root, earlier, isSecret)
	return m.draft.Root, m.found
}

// mayHoldSecret spares most objects the walk. A Secret with no kind is known only by its fields.
func mayHoldSecret(json string) bool {
	return Mentioned(json) || strings.Contains(json, `"data":`) || strings.Contains(json, `"stringData":`)
}

// masker masks one document.
type masker struct {
	draft jsontree.Draft
	// textDepth is how many strings the document is inside.
	textDepth int
	found     bool
}

// visit masks what is at or below a node.
func (m *masker) visit(path jsontree.Pointer, node, earlier *jsontree.Node, isSecret bool) {
	if text, isText := node.Text(); isText {
		masked, found := maskText(text, earlier, m.textDepth)
		if found {
			m.replace(path, masked)
		}
		return
	}
	m.found = m.found || isSecret
	ruleOf := rulesFor(node, earlier, isSecret)
	earlierChild := counterparts(earlier)
	index := 0
	for key, child := range node.All() {
		if node.IsArray() {
			key = strconv.Itoa(index)
			index++
		}
		old := earlierChild(key, child)
		switch ruleOf(key) {
		case maskEachValue:
			m.maskValues(append(path, key), child, old)
		case maskWhole:
			m.replace(append(path, key), maskFor(child, old))
		case maskCopies:
			m.visit(append(path, key), child, old, false)
			m.maskAnnotations(append(path, key), node, earlier)
		case search:
			m.visit(append(path, key), child, old, isNestedSecret(child))
		}
	}
}

// rule says how a field is masked.
type rule int

const (
	search rule = iota
	maskEachValue
	maskWhole
	// maskCopies is for a Secret's metadata, whose annotations may repeat its values.
	maskCopies
)

// rulesFor gives the rule for each field of a node.
func rulesFor(node, earlier *jsontree.Node, isSecret bool) func(key string) rule {
	switch {
	case isSecret:
		return func(key string) rule { return secretRule(node, key) }
	case kindIs(node, "SecretList"):
		return maskOnly("items")
	case kindIs(node.Get("target"), "Secret") || kindIs(earlier.Get("target"), "Secret"):
		return maskOnly("patch") // as kustomize, Flux and Sveltos write a patch
	}
	return func(string) rule { return search }
}

func maskOnly(field string) func(key string) rule {
	return func(key string) rule {
		if key == field {
			return maskWhole
		}
		return search
	}
}

func secretRule(secret *jsontree.Node, key string) rule {
	switch key {
	case "data", "stringData":
		return maskEachValue
	case "metadata":
		return maskCopies
	case "apiVersion", "kind", "type", "immutable":
		return search
	}
	// A Secret has no other field, so this one is mistyped and has values. Other API groups have a Secret kind too.
	if kindIs(secret, "Secret") && secret.TextAt("apiVersion") == "v1" && secret.Get("metadata") != nil {
		return maskEachValue
	}
	return search
}

func (m *masker) maskValues(path jsontree.Pointer, values, earlier *jsontree.Node) {
	if !values.IsObject() {
		m.replace(path, maskFor(values, earlier))
		return
	}
	for key, value := range values.All() {
		m.replace(append(path, key), maskFor(value, earlier.Get(key)))
	}
}

func (m *masker) replace(path jsontree.Pointer, text string) {
	m.found = true
	_ = m.draft.Replace(path, jsontree.String(text)) // the path was just visited
}

func maskFor(value, earlier *jsontree.Node) string {
	return maskIf(earlier != nil && !jsontree.Equal(value, earlier))
}

// maskIf chooses between the two masks.
func maskIf(changed bool) string {
	if changed {
		return MaskChanged
	}
	return Mask
}

// counterparts returns a function that finds the earlier version of a child.
// In a list it goes by name if there is one, so that an insertion does not mark the later Secrets as changed.
func counterparts(earlier *jsontree.Node) func(key string, child *jsontree.Node) *jsontree.Node {
	if !earlier.IsArray() {
		return func(key string, _ *jsontree.Node) *jsontree.Node { return earlier.Get(key) }
	}
	byName := map[objectName][]*jsontree.Node{}
	for _, element := range earlier.All() {
		name := nameOf(element)
		byName[name] = append(byName[name], element)
	}
	return func(_ string, child *jsontree.Node) *jsontree.Node { return takeFirst(byName, nameOf(child)) }
}

// objectName is empty for a value that is no object. Values with the same name are paired in order.
type objectName struct{ kind, namespace, name string }

func nameOf(node *jsontree.Node) objectName {
	return objectName{node.TextAt("kind"), node.TextAt("metadata", "namespace"), node.TextAt("metadata", "name")}
}

func takeFirst[T any](queues map[objectName][]*T, name objectName) *T {
	queue := queues[name]
	if len(queue) == 0 {
		return nil
	}
	queues[name] = queue[1:]
	return queue[0]
}
