package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// MaxDepth is how deep a document may nest.
const MaxDepth = 100

// Parsed is what some files hold, in their order. Namespaces are as written.
type Parsed struct {
	Objects []*Object
	// Errors is the documents that could not be read.
	Errors   []*umpirev1.Note
	Warnings []*umpirev1.Note
	// Others is the position of each document that is not a Kubernetes object.
	Others []string
}

// Parse reads files. It fails only if ctx ends.
func Parse(ctx context.Context, files ...*umpirev1.File) (*Parsed, error) {
	p := &Parsed{}
	for _, file := range files {
		if err := p.Add(ctx, file); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Add reads one more file. It fails only if ctx ends.
func (p *Parsed) Add(ctx context.Context, file *umpirev1.File) error {
	for document := range yamldoc.Read([]byte(file.GetContent())) {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.document(file.GetName(), document)
	}
	return nil
}

func (p *Parsed) document(file string, d *yamldoc.Document) {
	unreadable := func(line int, cause string) {
		p.Errors = append(p.Errors, notes.Newf("UNREADABLE", file, "%s:%d: %s.", file, line, cause))
	}
	if d.Err != nil {
		unreadable(d.Err.Line, d.Err.Cause)
		return
	}
	for _, repeat := range d.Repeats {
		p.Warnings = append(p.Warnings, notes.Newf("DUPLICATE_KEY", file, "%s:%d: %s; the last counts.", file, repeat.Line, repeat.Cause))
	}
	root, err := jsontree.Parse(string(d.JSON), MaxDepth)
	d.JSON = nil // the objects keep the document for its lines alone
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		unreadable(d.Line(), fmt.Sprintf("the document is nested more than %d deep", MaxDepth))
	case err != nil:
		unreadable(d.Line(), "the document "+err.Error())
	default:
		p.node(root, origin{file: file, document: d}, "", "")
	}
}

func text(node *jsontree.Node, path ...string) string {
	s, _ := node.Get(path...).Text()
	return s
}

// node reads an object or a List. The items of a typed List may leave their type to it.
func (p *Parsed) node(node *jsontree.Node, at origin, listVersion, listKind string) {
	version, kind := cmp.Or(text(node, "apiVersion"), listVersion), cmp.Or(text(node, "kind"), listKind)
	itemKind, listed := strings.CutSuffix(kind, "List")
	switch items := node.Get("items"); {
	case node.IsArray() && text(node, "0", "kind") != "":
		p.list(node, at, at.within, "", "")
	case listed && items != nil:
		p.list(items, at, join(at.within, "items"), version, itemKind)
	case version != "" && kind != "" && !strings.HasPrefix(version, "kustomize.config.k8s.io/"):
		p.object(&Object{Key: KeyOf(version, kind, "", ""), APIVersion: version, Tree: node, origin: at})
	case node.Get("metadata", "name") != nil && version+kind != "" && !strings.HasPrefix(version, "kustomize."):
		p.Errors = append(p.Errors, notes.Newf("UNREADABLE", at.file, "%s: the object needs both apiVersion and kind.", at.position("")))
	default:
		p.Others = append(p.Others, at.position(""))
	}
}

func (p *Parsed) list(items *jsontree.Node, at origin, path, version, kind string) {
	i := 0
	for _, item := range items.All() {
		at.within = legacy.At(path, i, "")
		p.node(item, at, version, kind)
		i++
	}
}

func (p *Parsed) object(o *Object) {
	var identity struct {
		Name         string `json:"name"`
		GenerateName string `json:"generateName"`
		Namespace    string `json:"namespace"`
	}
	if o.Tree.Get("metadata", "managedFields") != nil {
		o.edit(func(d *jsontree.Draft) { _, _ = d.Remove(jsontree.Pointer{"metadata", "managedFields"}) }) // it is there
	}
	problem := o.Decode("metadata", &identity)
	o.Name, o.Namespace = identity.Name, identity.Namespace
	switch problem = cmp.Or(problem, o.Decode("metadata", &o.Meta)); {
	case problem != nil:
	case o.Name == "" && identity.GenerateName != "":
		p.Warnings = append(p.Warnings, o.Notef("NO_NAME", fieldpath.New("metadata", "generateName"), "the object has no name yet, so it is not planned."))
		return
	case o.Name == "":
		problem = o.Notef("INVALID_FIELD", fieldpath.New("metadata", "name"), "is required.")
	case len(o.Name)+len(o.Namespace)+len(o.Kind)+len(o.APIVersion) > longestIdentity:
		o.Key = Key{Kind: prose.Clip(o.Kind)}
		problem = o.Notef("INVALID_FIELD", fieldpath.New("metadata", "name"), "is longer than Kubernetes allows.")
	case strings.Contains(o.Name+o.Namespace, "{{"):
		problem = o.Notef("UNREADABLE", fieldpath.New("metadata"), "this is an unrendered template; run `helm template` and give its output.")
	}
	if problem != nil {
		p.Errors = append(p.Errors, problem)
		return
	}
	if o.Tree.Get("kind") == nil {
		o.put(jsontree.String(o.APIVersion), "apiVersion")
		o.put(jsontree.String(o.Kind), "kind")
	}
	p.Objects = append(p.Objects, o)
}

// longestIdentity is above any name, namespace, kind and API version together.
const longestIdentity = 1024

func (o *Object) edit(change func(*jsontree.Draft)) {
	draft := jsontree.Draft{Root: o.Tree}
	change(&draft)
	o.Tree = draft.Root.Snapshot()
}

// put sets a field, making the objects above it as needed.
func (o *Object) put(value *jsontree.Node, path ...string) {
	o.edit(func(d *jsontree.Draft) { d.Put(path, value) })
}
