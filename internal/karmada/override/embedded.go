package override

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/yamldoc"
)

type fieldOverrider struct {
	FieldPath string     `json:"fieldPath"`
	JSON      []subPatch `json:"json"`
	YAML      []subPatch `json:"yaml"`
}

type subPatch struct {
	SubPath  *string         `json:"subPath"`
	Operator operator        `json:"operator"`
	Value    json.RawMessage `json:"value"`
}

// rewritten is an embedded document after its patches.
type rewritten struct {
	text    *jsontree.Node
	changes []change
	dropped int // YAML documents after the first
}

func (c *compiler) embedded(field string, o *fieldOverrider) func(*rendering) error {
	if !strings.HasPrefix(o.FieldPath, "/") {
		c.bad.Addf(fieldpath.Parse(field+".fieldPath"), "must start with /")
	}
	if c.vetted && len(o.JSON) > 0 && len(o.YAML) > 0 {
		c.bad.Addf(fieldpath.Parse(field), "cannot have both json and yaml")
	}
	patches, rewrite := c.subPatches(field+".json", o.JSON), rewriteJSON
	if len(o.YAML) > 0 {
		patches, rewrite = c.subPatches(field+".yaml", o.YAML), rewriteYAML
	}
	path := tokens(o.FieldPath)
	c.reach.edits(path)
	patched := remembered(func(document string) (rewritten, error) { return rewrite(document, patches) })
	return func(r *rendering) error {
		document, err := r.stringAt(path)
		if err != nil {
			return err
		}
		if len(patches) == 0 {
			r.warnf("FIELD_EMPTIED", "has neither json nor yaml, so Karmada empties %s", prose.Clip(o.FieldPath))
			return r.Replace(path, jsontree.String(""))
		}
		result, err := patched(document)
		if err != nil {
			return fmt.Errorf("in the document at %s: %w", prose.Clip(o.FieldPath), err)
		}
		if result.dropped > 0 {
			r.warnf("DOCUMENTS_DROPPED", "%s holds %d YAML documents, and Karmada keeps only the first", prose.Clip(o.FieldPath), result.dropped+1)
		}
		for _, made := range result.changes {
			if made.erasure != "" && text(r.Root, "kind") == "Secret" { // even the keys are part of its value
				made.erasure = "replaces the whole map and erases other keys"
			}
			r.record(path, made)
		}
		return r.Replace(path, result.text)
	}
}

func (c *compiler) subPatches(list string, given []subPatch) []patch {
	patches := make([]patch, len(given))
	for i, s := range given {
		field := legacy.At(list, i, "")
		patches[i] = c.patch(field, "subPath", s.SubPath, s.Operator, s.Value)
		if !c.vetted {
			continue
		}
		if !patches[i].rooted() {
			c.bad.Addf(fieldpath.Parse(field+".subPath"), "must start with /")
		}
		if valued := patches[i].value != nil && patches[i].value.String() != "null"; valued && s.Operator == remove {
			c.bad.Addf(fieldpath.Parse(field+".value"), "must be left out of a remove")
		} else if !valued && (s.Operator == add || s.Operator == replace) {
			c.bad.Addf(fieldpath.Parse(field+".value"), "is required")
		}
	}
	return patches
}

func (r *rendering) stringAt(path jsontree.Pointer) (string, error) {
	node, err := r.Read(path)
	if err != nil {
		return "", err
	}
	s, ok := node.Text()
	if !ok {
		return "", fmt.Errorf("%s is not a string", prose.Clip(path.String()))
	}
	return s, nil
}

// patchAll keeps the parser's error to itself, since that quotes the document, which may be secret.
func patchAll(document string, patches []patch) ([]byte, []change, error) {
	root, err := jsontree.Parse(document, manifest.MaxDepth)
	if errors.Is(err, jsontree.ErrTooDeep) {
		return nil, nil, fmt.Errorf("it is nested more than %d deep", manifest.MaxDepth)
	} else if err != nil {
		return nil, nil, errors.New("it is not valid JSON")
	}
	draft := jsontree.Draft{Root: root}
	changes := make([]change, len(patches))
	for i, p := range patches {
		if changes[i], err = p.apply(&draft); err != nil {
			return nil, nil, err
		}
	}
	return []byte(draft.Root.String()), changes, nil
}

func rewriteJSON(document string, patches []patch) (rewritten, error) {
	if document == "" { // the library passes it through
		return rewritten{text: jsontree.String("")}, nil
	}
	patched, changes, err := patchAll(document, patches)
	if err != nil {
		return rewritten{}, err
	}
	var escaped bytes.Buffer
	json.HTMLEscape(&escaped, patched)
	return rewritten{text: jsontree.String(escaped.String()), changes: changes}, nil
}

func rewriteYAML(document string, patches []patch) (rewritten, error) {
	documents := slices.Collect(yamldoc.Read([]byte(document)))
	if len(documents) == 0 {
		documents = []*yamldoc.Document{{JSON: []byte("null")}}
	}
	if fault := documents[0].Err; fault != nil { // its cause may quote the document
		return rewritten{}, fmt.Errorf("it is not valid YAML, or its aliases expand too far (its line %d)", fault.Line)
	}
	patched, changes, err := patchAll(string(documents[0].JSON), patches)
	if err != nil {
		return rewritten{}, err
	}
	written, err := yaml.JSONToYAML(patched)
	if err != nil {
		return rewritten{}, errors.New("the result cannot be written as YAML")
	}
	return rewritten{jsontree.String(string(written)), changes, len(documents) - 1}, nil
}
