package yamldoc

import (
	yamlnode "go.yaml.in/yaml/v3"

	"github.com/umpire/umpire/internal/fieldpath"
)

// LineInText is the line of the file that has a line, counted from 1, of the text at a path.
// Only a literal block (|) keeps its lines. For any other text, or for line 0, it is the line of the field.
func (d *Document) LineInText(path fieldpath.Path, line int) int {
	node := d.valueAt(path)
	if line == 0 || node == nil || node.Style&yamlnode.LiteralStyle == 0 {
		return d.LineOf(path)
	}
	return d.line + node.Line - 1 + line
}

// IsFolded reports whether the text at a path is a folded block (>), which joins its lines.
func (d *Document) IsFolded(path fieldpath.Path) bool {
	node := d.valueAt(path)
	return node != nil && node.Style&yamlnode.FoldedStyle != 0
}

// valueAt returns nil if the document has no such field.
func (d *Document) valueAt(path fieldpath.Path) *yamlnode.Node {
	node := d.tree()
	for _, step := range path {
		_, node = child(node, step)
		if node == nil {
			return nil
		}
	}
	if node.Kind == yamlnode.AliasNode {
		return node.Alias
	}
	return node
}
