package sveltos

import (
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/jsontype"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
)

// constraints is what the CRD says about a field, besides its type. A field's crd tag lists them as words.
type constraints struct {
	required, nonEmpty, positive bool
	enum                         []string
	// defaultValue is "" if the default is the type's empty value, and "none" if even that differs from no value.
	defaultValue string
}

func parseConstraints(tag string) (c constraints) {
	for word := range strings.FieldsSeq(tag) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "required":
			c.required = true
		case "nonEmpty":
			c.nonEmpty = true
		case "positive":
			c.positive = true
		case "enum":
			c.enum = strings.Split(value, ",")
		case "default":
			c.defaultValue = value
		default:
			panic("unknown constraint " + name)
		}
	}
	return c
}

// field is a value in a spec, with what the CRD says about it.
type field struct {
	constraints
	// node is nil if the field is absent or null. An API server treats both alike.
	node     *jsontree.Node
	name     string
	path     fieldpath.Path
	jsonType *jsontype.Type
}

// ruled is a type of field with a rule that a tag cannot express.
type ruled interface{ checkRule(field) *violation }

// violation is a reason for an API server to refuse a profile.
type violation struct {
	path              fieldpath.Path
	cause, suggestion string
}

func specField(node *jsontree.Node) field {
	return field{node: node, path: specPath, jsonType: jsontype.Of(reflect.TypeFor[profileSpec[manifest.IgnoredField]]())}
}

// member returns nil if the member is absent or null.
func member(object *jsontree.Node, name string) *jsontree.Node {
	node := object.Get(name)
	if node == nil || node.Size() == len("null") && node.String() == "null" {
		return nil
	}
	return node
}

// children returns a list's elements, a map's entries in order, or every field that a struct declares.
func (f field) children() []field {
	var children []field
	switch kind := f.jsonType.Kind; {
	case kind == reflect.Slice:
		elementType := f.jsonType.Child("")
		for _, element := range f.node.All() {
			children = append(children, field{node: element, path: f.path.Index(len(children)), jsonType: elementType})
		}
	case kind == reflect.Map:
		for name := range f.node.All() {
			children = append(children, f.child(name, constraints{defaultValue: "none"}))
		}
		slices.SortFunc(children, func(a, b field) int { return strings.Compare(a.name, b.name) })
	case kind == reflect.Struct && f.node.IsObject():
		for _, declared := range f.jsonType.Fields {
			children = append(children, f.child(declared.Name, parseConstraints(declared.Tag.Get("crd"))))
		}
	}
	return children
}

func (f field) child(name string, c constraints) field {
	return field{
		constraints: c, node: member(f.node, name), name: name, path: f.path.Field(name), jsonType: f.jsonType.Child(name),
	}
}

// check returns the first violation at or below the field. The field must decode as its type.
func (f field) check() *violation {
	if f.node == nil && !f.required {
		return nil
	}
	if v := f.checkValue(); v != nil {
		return v
	}
	for _, child := range f.children() {
		if v := child.check(); v != nil {
			return v
		}
	}
	if r, hasRule := reflect.TypeAssert[ruled](reflect.Zero(f.jsonType.Go)); hasRule {
		return r.checkRule(f)
	}
	return nil
}

func (f field) checkValue() *violation {
	if f.node == nil {
		return f.violates("is required.")
	}
	switch value := f.node.String(); {
	case value == "null":
		return f.violates("must not be null.")
	case f.nonEmpty && value == `""`:
		return f.violates("must not be empty.")
	case f.positive && (value == "0" || value[0] == '-'):
		return f.violates("must be at least 1, not " + value + ".")
	case f.enum != nil:
		return f.checkOneOf(f.enum...)
	}
	return nil
}

func (f field) checkOneOf(allowed ...string) *violation {
	value := f.node.TextAt()
	if slices.Contains(allowed, value) {
		return nil
	}
	hint, suggestion := prose.Suggest(value, allowed)
	return &violation{path: f.path, cause: prose.Quote(value) + " is not allowed; " + hint, suggestion: suggestion}
}

func (f field) violates(cause string) *violation { return &violation{path: f.path, cause: cause} }

// normalized returns the value without unknown fields and defaults, so that a file and its export are equal.
// It returns nil if nothing is left.
func (f field) normalized() *jsontree.Node {
	if f.node == nil {
		return nil
	}
	node := f.withNormalizedChildren()
	value, isText := node.Text()
	if !isText {
		value = node.String()
	}
	isEmpty := value == "" || !isText && !manifest.IsSet(manifest.IgnoredField(value))
	if f.defaultValue == "" && isEmpty || f.defaultValue == value && value != "none" && value != "" {
		return nil
	}
	return node
}

func (f field) withNormalizedChildren() *jsontree.Node {
	switch {
	case f.jsonType.Go == reflect.TypeFor[manifest.IgnoredField]():
	case f.jsonType.Go == reflect.TypeFor[metav1.Duration]():
		parsed, _ := time.ParseDuration(f.node.TextAt()) // decoding has checked it
		return jsontree.String(parsed.String())
	case f.node.IsArray():
		var elements []*jsontree.Node
		for _, child := range f.children() {
			elements = append(elements, child.withNormalizedChildren())
		}
		return listOf(elements)
	case f.node.IsObject():
		draft := jsontree.Draft{Root: jsontree.EmptyObject()}
		for _, child := range f.children() {
			putIfSet(&draft, child.normalized(), child.name)
		}
		return draft.Root.Snapshot()
	}
	return f.node
}

func putIfSet(draft *jsontree.Draft, value *jsontree.Node, path ...string) {
	if value != nil {
		draft.Put(path, value)
	}
}

func listOf(elements []*jsontree.Node) *jsontree.Node {
	empty, _ := jsontree.Parse("[]", 1)
	draft := jsontree.Draft{Root: empty}
	for _, element := range elements {
		_ = draft.Add(jsontree.Pointer{"-"}, element) // appending to a list cannot fail
	}
	return draft.Root.Snapshot()
}
