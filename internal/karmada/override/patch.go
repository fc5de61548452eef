package override

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
)

type plainOverrider struct {
	Path     *string         `json:"path"`
	Operator operator        `json:"operator"`
	Value    json.RawMessage `json:"value"`
}

func (c *compiler) plaintext(field string, o *plainOverrider) func(*rendering) error {
	p := c.patch(field, "path", o.Path, o.Operator, o.Value)
	c.reach.edits(p.path)
	return func(r *rendering) error {
		made, err := p.apply(&r.Draft)
		if err != nil {
			return err
		}
		if text(r.Root, "kind") == "" {
			return errors.New("leaves the object with no kind")
		}
		if !p.rooted() {
			r.warnf("PATH_NOT_ROOTED", "the path does not start with /, so Karmada drops its first part and edits %s", prose.Quote(p.path.String()))
		}
		r.record(nil, made)
		return nil
	}
}

// patch is one operation of RFC 6902, with the liberties that evanphx/json-patch/v5 takes.
type patch struct {
	operator operator
	written  string
	path     jsontree.Pointer
	value    *jsontree.Node
}

func (c *compiler) patch(field, pathField string, path *string, op operator, value json.RawMessage) patch {
	oneOf(c, field+".operator", op, add, remove, replace)
	if path == nil {
		c.bad.Addf(fieldpath.Parse(field+"."+pathField), "is required")
		path = new(string)
	}
	node, err := stored(value)
	if err != nil {
		c.bad.Addf(fieldpath.Parse(field+".value"), "%v", err)
	}
	return patch{op, *path, tokens(*path), node}
}

// stored is a value as an API server returns it, with sorted keys. No value is null.
func stored(value json.RawMessage) (*jsontree.Node, error) {
	var decoded any
	if len(value) > 0 {
		decoder := json.NewDecoder(strings.NewReader(string(value)))
		decoder.UseNumber()
		if err := decoder.Decode(&decoded); err != nil {
			return nil, err
		}
	}
	sorted, err := json.Marshal(decoded)
	if err != nil {
		return nil, err
	}
	return jsontree.Parse(string(sorted), manifest.MaxDepth)
}

var unescaper = strings.NewReplacer("~1", "/", "~0", "~")

// tokens reads a pointer leniently: whatever is before the first / is dropped, and a stray ~ stands for itself.
func tokens(path string) jsontree.Pointer {
	parts := strings.Split(path, "/")[1:]
	for i, part := range parts {
		parts[i] = unescaper.Replace(part)
	}
	return parts
}

func (p patch) rooted() bool { return p.written == "" || p.written[0] == '/' }

// change is what a patch did.
type change struct {
	path      jsontree.Pointer // with plain indexes
	old, next *jsontree.Node
	shift     int    // 1 or -1 if a list grew or shrank
	erasure   string // what an add wiped out
}

func (p patch) apply(d *jsontree.Draft) (change, error) {
	made, err := p.edit(d)
	if err != nil {
		return made, fmt.Errorf("cannot %s %s: %w", p.operator, prose.Quote(p.written), err)
	}
	return made, nil
}

func (p patch) edit(d *jsontree.Draft) (change, error) {
	switch last := len(p.path) - 1; {
	case last < 0 && p.written != "":
		return change{}, errors.New("a path must start with /")
	case last < 0 && p.operator != remove && !p.value.IsObject() && !p.value.IsArray():
		return change{}, errors.New("the whole document must be an object or a list")
	case last > 0 && slices.Contains(p.path[:last], ""):
		return change{}, errors.New("the path has an empty part")
	}
	path, parent := p.resolve(d.Root)
	made := change{path: path, old: d.Root.Get(path...), next: p.value}
	var err error
	switch p.operator {
	case add:
		if parent.IsArray() {
			made.old, made.shift = nil, 1
		}
		made.erasure = jsontree.Erasure(path, made.old, p.value)
		err = d.Add(path, p.value)
	case replace:
		// The library takes the empty key to be in every object.
		if made.old == nil && (!parent.IsObject() || path[len(path)-1] != "") {
			_, err = d.Read(path)
		} else {
			err = d.Replace(path, p.value)
		}
	case remove:
		if made.next = nil; parent.IsArray() {
			made.shift = -1
		}
		_, err = d.Remove(path)
	}
	return made, err
}

// resolve spells the path's indexes plainly, and finds the container of its end.
// An index may have a sign or leading zeros, and a negative one counts from the end.
func (p patch) resolve(node *jsontree.Node) (path jsontree.Pointer, parent *jsontree.Node) {
	path = slices.Clone(p.path)
	for i, token := range path {
		if parent = node; node.IsArray() {
			inserting := p.operator == add && i == len(path)-1
			if inserting && token == "-" {
				token = "-1"
			}
			if at, err := strconv.Atoi(token); err == nil {
				if at < 0 {
					if at += length(node); inserting {
						at++
					}
				}
				if at >= 0 {
					path[i] = strconv.Itoa(at)
				}
			}
		}
		node = node.Get(path[i])
	}
	return path, parent
}

func length(list *jsontree.Node) (n int) {
	for range list.All() {
		n++
	}
	return n
}

// record gives the warnings of a change to the document at within, which is empty for the object itself.
func (r *rendering) record(within jsontree.Pointer, c change) {
	if c.erasure != "" {
		r.warnf("ADD_ERASES_KEYS", "the add at %s %s", prose.Quote(c.path.String()), c.erasure)
	}
	path := below(within, c.path...)
	if c.shift > 0 {
		r.authors.shift(path, c.shift)
	}
	r.wrote(path, c.old, c.next)
	if c.shift < 0 {
		r.authors.shift(path, c.shift)
	}
}
