package override

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
)

// maxDepth is how deep a patch's value or an embedded document may nest.
const maxDepth = 100

type plaintextOverrider struct {
	Path     *string         `json:"path"`
	Operator string          `json:"operator"`
	Value    json.RawMessage `json:"value"`
}

func (c *compiler) plaintext(field fieldpath.Path, o *plaintextOverrider) applyFunc {
	p := c.patch(field, "path", *o)
	c.edits.add(p.path)
	resizes := mayResize(p.path)
	return func(r *rendering) error {
		made, err := p.apply(&r.edited, r.valueOf(p))
		if err != nil {
			return r.explainMissing(err, p.path)
		}
		if made.erasure != "" { // an erased default comes back on the cluster
			made.erasure = jsontree.Erasure(made.path, r.shown.Root.Get(made.path...), made.next)
		}
		r.show(made)
		if r.edited.Root.TextAt("kind") == "" {
			return errors.New("leaves the object with no kind")
		}
		if p.isRooted() {
			r.recordValue(o, made)
		} else { // one warning is enough for a path that is a mistake
			r.warnf(pathNotRooted, "the path does not start with /, so Karmada drops its first part and edits %s",
				prose.Quote(p.path.String()))
		}
		r.recordChange(nil, made)
		r.variant = r.variantAfter(r.variant, o)
		if resizes {
			r.result.Resized = r.variantAfter(r.result.Resized, o)
		}
		return nil
	}
}

// patch is one operation of RFC 6902. It differs from the RFC where evanphx/json-patch/v5 does, which Karmada uses.
type patch struct {
	operator string
	// pathText is the path as the policy has it.
	pathText string
	path     jsontree.Pointer
	// value is JSON text, because goroutines cannot share a parsed node.
	value string
}

func (c *compiler) patch(field fieldpath.Path, pathField string, o plaintextOverrider) patch {
	c.bad.CheckOneOf(field.Field("operator"), o.Operator, add, remove, replace)
	p := patch{operator: o.Operator}
	if o.Path == nil {
		c.bad.Missing(field.Field(pathField), "")
	} else {
		p.pathText = *o.Path
		p.path = parsePath(p.pathText)
	}
	value, err := asStored(o.Value)
	if err != nil {
		c.bad.Addf(field.Field("value"), "%v", err)
	} else {
		p.value = value.String()
	}
	return p
}

// asStored returns a value as an API server does, with sorted keys. A missing value is null.
func asStored(value json.RawMessage) (*jsontree.Node, error) {
	var decoded any
	if len(value) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(value))
		decoder.UseNumber()
		if err := decoder.Decode(&decoded); err != nil {
			return nil, err
		}
	}
	sorted, err := json.Marshal(decoded)
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(string(sorted), maxDepth)
}

func (r *Renderer) valueOf(p patch) *jsontree.Node {
	return cached(r.values, p.value, func() *jsontree.Node {
		node, _ := jsontree.Parse(p.value, maxDepth) // Compile has checked it
		return node
	})
}

var unescaper = strings.NewReplacer("~1", "/", "~0", "~")

// parsePath accepts any text. It drops whatever is before the first /, and keeps a ~ that is not an escape.
func parsePath(text string) jsontree.Pointer {
	tokens := strings.Split(text, "/")[1:]
	for i, token := range tokens {
		tokens[i] = unescaper.Replace(token)
	}
	return tokens
}

// editedPath reads the path of a string that an overrider edits.
func (c *compiler) editedPath(field fieldpath.Path, text string) jsontree.Pointer {
	if !strings.HasPrefix(text, "/") {
		c.bad.Addf(field, "must start with /")
	}
	path := parsePath(text)
	c.edits.add(path)
	return path
}

func (p patch) isRooted() bool { return p.pathText == "" || p.pathText[0] == '/' }

// change is what a patch did.
type change struct {
	path      jsontree.Pointer // with resolved indexes
	old, next *jsontree.Node
	shift     int    // 1 if a list grew, and -1 if it shrank
	erasure   string // describes the keys that an add erased
}

func (p patch) apply(d *jsontree.Draft, value *jsontree.Node) (made change, err error) {
	err = p.checkPath(value)
	if err == nil {
		made, err = p.edit(d, value)
	}
	if err != nil {
		return change{}, fmt.Errorf("cannot %s %s: %w", p.operator, prose.Quote(p.pathText), err)
	}
	return made, nil
}

func (p patch) checkPath(value *jsontree.Node) error {
	switch last := len(p.path) - 1; {
	case last < 0 && p.pathText != "":
		return errors.New("a path must start with /")
	case last < 0 && p.operator != remove && !value.IsObject() && !value.IsArray():
		return errors.New("the whole document must be an object or a list")
	case last > 0 && slices.Contains(p.path[:last], ""):
		return errors.New("the path has an empty part")
	}
	return nil
}

func (p patch) edit(d *jsontree.Draft, value *jsontree.Node) (change, error) {
	path, parent := p.resolve(d.Root)
	made := change{path: path, old: d.Root.Get(path...), next: value}
	switch p.operator {
	case add:
		if parent.IsArray() {
			made.old = nil
			made.shift = 1
		}
		made.erasure = jsontree.Erasure(path, made.old, value)
		return made, d.Add(path, value)
	case remove:
		made.next = nil
		if parent.IsArray() {
			made.shift = -1
		}
		_, err := d.Remove(path)
		return made, err
	}
	// For a replace, the library acts as if every object had the empty key.
	isEmptyKey := parent.IsObject() && path[len(path)-1] == ""
	if _, err := d.Read(path); err != nil && !isEmptyKey {
		return made, err
	}
	return made, d.Replace(path, value)
}

// resolve returns the path with each list index as a plain number, and the node that holds the path's end.
func (p patch) resolve(node *jsontree.Node) (path jsontree.Pointer, parent *jsontree.Node) {
	path = slices.Clone(p.path)
	for i := range path {
		if node.IsArray() {
			path[i] = resolveIndex(path[i], node, p.operator == add && i == len(path)-1)
		}
		parent = node
		node = node.Get(path[i])
	}
	return path, parent
}

// resolveIndex accepts a sign and leading zeros. A negative index counts from the end.
// Any other token is returned as it is, and the edit then fails on it.
func resolveIndex(token string, list *jsontree.Node, inserting bool) string {
	if inserting && token == "-" {
		return strconv.Itoa(length(list))
	}
	index, err := strconv.Atoi(token)
	if index < 0 {
		index += length(list)
		if inserting {
			index++
		}
	}
	if err != nil || index < 0 {
		return token
	}
	return strconv.Itoa(index)
}

func length(list *jsontree.Node) (n int) {
	for range list.All() {
		n++
	}
	return n
}

// recordChange gives the warnings for a change to the document at this path. It is empty for the object itself.
func (r *rendering) recordChange(document jsontree.Pointer, c change) {
	if c.erasure != "" {
		r.warnf(addErasesKeys, "the add at %s %s", prose.Quote(c.path.String()), c.erasure)
	}
	path := below(document, c.path...)
	if c.shift > 0 {
		r.writers.shift(path, c.shift)
	}
	r.recordWrite(path, c.old, c.next)
	if c.shift < 0 {
		r.writers.shift(path, c.shift)
	}
}
