package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// MaxDepth is how deep a document may nest.
	MaxDepth = 100
	// maxIdentityBytes is more than Kubernetes allows for a name, namespace, kind and API version together.
	maxIdentityBytes = 1024
)

// Parsed is what some files hold, in their order. Namespaces are as written.
type Parsed struct {
	Objects []*Object
	// Errors is the documents that could not be read.
	Errors   []*umpirev1.Note
	Warnings []*umpirev1.Note
	// Skipped is the FILE:LINE of each document that is not a Kubernetes object.
	Skipped []string
	// HasTemplate says that one of the errors is an unrendered template.
	HasTemplate bool
	// hasNoObjects says that a document has no objects on purpose: it is [], or a tool's configuration.
	hasNoObjects bool
}

// Parse reads one file. It fails only if ctx ends.
func Parse(ctx context.Context, file *umpirev1.File) (*Parsed, error) {
	p := &Parsed{}
	return p, p.Add(ctx, file)
}

// Add reads one more file. It fails only if ctx ends.
func (p *Parsed) Add(ctx context.Context, file *umpirev1.File) error {
	for document := range yamldoc.Read([]byte(file.GetContent())) {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.addDocument(file.GetName(), document)
	}
	return nil
}

// IsEmpty reports whether the files hold no documents at all.
func (p *Parsed) IsEmpty() bool {
	return len(p.Objects)+len(p.Errors)+len(p.Warnings)+len(p.Skipped) == 0 && !p.hasNoObjects
}

func (p *Parsed) addUnreadable(file string, line int, cause string) {
	p.Errors = append(p.Errors, notes.InFilef(Unreadable, file, file, line, "%s.", cause))
}

func (p *Parsed) addDocument(file string, d *yamldoc.Document) {
	if d.Err != nil {
		p.HasTemplate = p.HasTemplate || d.Err.IsTemplate
		p.addUnreadable(file, d.Err.Line, d.Err.Cause)
		return
	}
	for _, repeat := range d.Repeats {
		warning := notes.InFilef(duplicateKey, file, file, repeat.Line, "%s; the last value is used.", repeat.Cause)
		p.Warnings = append(p.Warnings, warning)
	}
	root, err := jsontree.Parse(string(d.JSON), MaxDepth)
	d.JSON = nil // the objects keep the document only for its line numbers
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		p.addUnreadable(file, d.Line(), fmt.Sprintf("the document is nested more than %d levels deep", MaxDepth))
	case err != nil:
		p.addUnreadable(file, d.Line(), "the document "+err.Error())
	default:
		p.addNode(root, origin{file: file, document: d}, "", "")
	}
}

// addNode reads an object or a list of them. An item of a typed list, such as a PodList, may leave out its type.
func (p *Parsed) addNode(node *jsontree.Node, at origin, defaultVersion, defaultKind string) {
	version := cmp.Or(node.TextAt("apiVersion"), defaultVersion)
	kind := cmp.Or(node.TextAt("kind"), defaultKind)
	itemKind, isList := strings.CutSuffix(kind, "List")
	switch {
	case node.IsArray() && node.TextAt("0", "kind") != "":
		p.addList(node, at, "", "")
	case node.IsArray() && node.Get("0") == nil:
		p.hasNoObjects = true
	case isList && node.Get("items") != nil:
		at.listPath = at.listPath.Field("items")
		p.addList(node.Get("items"), at, version, itemKind)
	default:
		p.addSingle(node, at, version, kind)
	}
}

// addSingle reads a node that is not a list.
func (p *Parsed) addSingle(node *jsontree.Node, at origin, version, kind string) {
	switch {
	case strings.HasPrefix(version, "kustomize.config.k8s.io/"): // it may change the objects beside it
		p.Skipped = append(p.Skipped, at.position())
	case version != "" && kind != "" && isConfiguration(node, KeyOf(version, kind, "", ""), version):
		p.hasNoObjects = true
	case version != "" && kind != "":
		p.HasTemplate = p.HasTemplate || strings.Contains(node.TextAt("metadata", "name"), "{{") ||
			strings.Contains(node.TextAt("metadata", "namespace"), "{{")
		p.addObject(&Object{Key: KeyOf(version, kind, "", ""), APIVersion: version, Tree: node, origin: at})
	case (version+kind != "" || hasTypeInWrongCase(node)) && node.Get("metadata", "name") != nil:
		p.addUnreadable(at.file, at.lineOf(nil), "the object needs both apiVersion and kind")
	default:
		p.Skipped = append(p.Skipped, at.position())
	}
}

// hasTypeInWrongCase reports whether the node has a key such as "Kind" or "apiversion".
func hasTypeInWrongCase(node *jsontree.Node) bool {
	for key := range node.All() {
		if key != "kind" && key != "apiVersion" && (strings.EqualFold(key, "kind") || strings.EqualFold(key, "apiVersion")) {
			return true
		}
	}
	return false
}

func (p *Parsed) addList(items *jsontree.Node, list origin, version, kind string) {
	for i, item := range items.Children() {
		at := list
		at.listPath = list.listPath.Index(i)
		p.addNode(item, at, version, kind)
	}
}

func (p *Parsed) addObject(o *Object) {
	o = o.withManagedFieldsAside()
	var names struct {
		Name         string `json:"name"`
		GenerateName string `json:"generateName"`
		Namespace    string `json:"namespace"`
	}
	err := o.Decode(&names, "metadata")
	o.Name, o.Namespace = names.Name, names.Namespace
	err = cmp.Or(err, o.Decode(&o.Meta, "metadata"))
	if err == nil && o.Name == "" && names.GenerateName != "" {
		field := fieldpath.New("metadata", "generateName")
		p.Warnings = append(p.Warnings, o.Notef(noName, field, "the object has no name yet, so it is not planned."))
		return
	}
	if err := cmp.Or(err, o.checkName()); err != nil {
		p.Errors = append(p.Errors, err)
		return
	}
	if o.Tree.Get("kind") == nil {
		o = o.edited(func(d *jsontree.Draft) {
			d.Put(jsontree.Pointer{"apiVersion"}, jsontree.String(o.APIVersion))
			d.Put(jsontree.Pointer{"kind"}, jsontree.String(o.Kind))
		})
	}
	p.Objects = append(p.Objects, o)
}

func (o *Object) checkName() *umpirev1.Note {
	switch {
	case o.Name == "":
		return o.Invalidf(fieldpath.New("metadata", "name"), "is required.")
	case len(o.Name)+len(o.Namespace)+len(o.Kind)+len(o.APIVersion) > maxIdentityBytes:
		unnamed := Object{Key: Key{Kind: prose.Clip(o.Kind)}, origin: o.origin}
		return unnamed.Invalidf(fieldpath.New("metadata", "name"), "is longer than Kubernetes allows.")
	case strings.Contains(o.Name+o.Namespace, "{{"):
		const advice = "this is an unrendered template; run `helm template` and give its output."
		return o.Notef(Unreadable, fieldpath.New("metadata"), advice)
	}
	return nil
}
