package yamldoc

import (
	yamlnode "go.yaml.in/yaml/v3"

	"github.com/umpire/umpire/internal/fieldpath"
)

// LineInText is the line of the file that has a line, counted from 1, of the text at a path.
// Only a literal block (|) keeps its lines. For any other text, or for line 0, it is the line of the field.
func (d *Document) LineInText(path fieldpath.Path, line int) int {
	node := d.tree()
	for _, step := range path {
		_, node = child(node, step)
		if node == nil {
			return d.LineOf(path)
		}
	}
	if node.Kind == yamlnode.AliasNode {
		node = node.Alias
	}
	if line == 0 || node.Style&yamlnode.LiteralStyle == 0 {
		return d.LineOf(path)
	}
	return d.line + node.Line - 1 + line
}
