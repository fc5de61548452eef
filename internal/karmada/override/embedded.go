package override

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/yamldoc"
)

// fieldOverrider patches a JSON or YAML document that is stored in a string, as in a ConfigMap.
type fieldOverrider struct {
	FieldPath string     `json:"fieldPath"`
	JSON      []subPatch `json:"json"`
	YAML      []subPatch `json:"yaml"`
}

type subPatch struct {
	Path     *string         `json:"subPath"`
	Operator string          `json:"operator"`
	Value    json.RawMessage `json:"value"`
}

// documentEditor is a compiled fieldOverrider.
type documentEditor struct {
	path    jsontree.Pointer
	patches []patch
	isYAML  bool
}

type documentKey struct {
	editor   *documentEditor
	document string
}

// editedDocument is an embedded document after its patches.
type editedDocument struct {
	text    *jsontree.Node
	changes []change
	// yamlDocuments is how many documents a YAML text had.
	yamlDocuments int
	// err never has a parser's own words, which may quote a secret.
	err error
}

func (c *compiler) embedded(field fieldpath.Path, o *fieldOverrider) applyFunc {
	e := &documentEditor{path: c.editedPath(field.Field("fieldPath"), o.FieldPath), isYAML: len(o.YAML) > 0}
	e.patches = c.subPatches(field.Field("json"), o.JSON)
	if e.isYAML {
		e.patches = c.subPatches(field.Field("yaml"), o.YAML)
	}
	return e.apply
}

func (c *compiler) subPatches(list fieldpath.Path, specs []subPatch) []patch {
	patches := make([]patch, len(specs))
	for i, spec := range specs {
		patches[i] = c.patch(list.Index(i), "subPath", plaintextOverrider(spec))
	}
	return patches
}

func (e *documentEditor) apply(r *rendering) error {
	document, err := r.stringAt(e.path)
	if err != nil {
		return err
	}
	where := prose.Clip(e.path.String())
	if len(e.patches) == 0 {
		r.warnf(fieldEmptied, "has neither json nor yaml, so Karmada empties %s", where)
		return r.set(e.path, jsontree.String(""))
	}
	edited := cached(r.documents, documentKey{e, document}, func() editedDocument {
		if e.isYAML {
			return r.editYAML(document, e.patches)
		}
		return r.editJSON(document, e.patches)
	})
	if edited.err != nil {
		return fmt.Errorf("in the document at %s: %w", where, edited.err)
	}
	if edited.yamlDocuments > 1 {
		r.warnf(documentsDropped, "%s holds %d YAML documents, and Karmada keeps only the first", where, edited.yamlDocuments)
	}
	for _, made := range edited.changes {
		if made.erasure != "" && r.edited.Root.TextAt("kind") == "Secret" { // the document's keys are secret too
			made.erasure = "replaces the whole map and erases other keys"
		}
		r.recordChange(e.path, made)
	}
	return r.set(e.path, edited.text)
}

func (r *rendering) stringAt(path jsontree.Pointer) (string, error) {
	node, err := r.edited.Read(path)
	if err != nil {
		return "", r.explainMissing(err, path)
	}
	s, ok := node.Text()
	if !ok {
		return "", fmt.Errorf("%s is not a string", prose.Clip(path.String()))
	}
	return s, nil
}

func (r *Renderer) editJSON(document string, patches []patch) editedDocument {
	if document == "" { // Karmada's patch library returns it unchanged
		return editedDocument{text: jsontree.String("")}
	}
	patched, changes, err := r.applyPatches(document, patches)
	if err != nil {
		return editedDocument{err: err}
	}
	var escaped bytes.Buffer
	json.HTMLEscape(&escaped, patched)
	return editedDocument{text: jsontree.String(escaped.String()), changes: changes}
}

func (r *Renderer) editYAML(document string, patches []patch) editedDocument {
	documents := slices.Collect(yamldoc.Read([]byte(document)))
	first := &yamldoc.Document{JSON: []byte("null")}
	if len(documents) > 0 {
		first = documents[0]
	}
	if first.Err != nil {
		return editedDocument{
			err: fmt.Errorf("it is not valid YAML, or its aliases expand too far (its line %d)", first.Err.Line),
		}
	}
	patched, changes, err := r.applyPatches(string(first.JSON), patches)
	if err != nil {
		return editedDocument{err: err}
	}
	text, err := yaml.JSONToYAML(patched)
	if err != nil {
		return editedDocument{err: errors.New("the result cannot be written as YAML")}
	}
	return editedDocument{text: jsontree.String(string(text)), changes: changes, yamlDocuments: len(documents)}
}

func (r *Renderer) applyPatches(document string, patches []patch) ([]byte, []change, error) {
	root, err := jsontree.Parse(document, maxDepth)
	if errors.Is(err, jsontree.ErrTooDeep) {
		return nil, nil, fmt.Errorf("it is nested more than %d levels deep", maxDepth)
	}
	if err != nil {
		return nil, nil, errors.New("it is not valid JSON")
	}
	draft := jsontree.Draft{Root: root}
	changes := make([]change, len(patches))
	for i, p := range patches {
		changes[i], err = p.apply(&draft, r.valueOf(p))
		if err != nil {
			return nil, nil, err
		}
	}
	return []byte(draft.Root.String()), changes, nil
}
