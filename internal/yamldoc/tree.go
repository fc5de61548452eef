package yamldoc

import (
	"bytes"
	"fmt"
	"regexp"

	yamlnode "go.yaml.in/yaml/v3"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
)

// tree parses the document a second time, with positions. Few documents need it.
func (d *Document) tree() *yamlnode.Node {
	if d.root == nil {
		d.root = &yamlnode.Node{}
		if yamlnode.Unmarshal(d.text, d.root) == nil && len(d.root.Content) > 0 {
			d.root = d.root.Content[0]
		}
	}
	return d.root
}

// Line is the first line of the document's content.
func (d *Document) Line() int {
	number := d.line
	for line := range bytes.Lines(d.text) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			break
		}
		number++
	}
	return number
}

// LineOf is the line of the field at a path such as targets[2].name, or of the
// nearest field that holds it.
func (d *Document) LineOf(path fieldpath.Path) int {
	line := d.Line()
	if len(path) == 0 {
		return line
	}
	node := d.tree()
	for _, step := range path {
		key, value := child(node, step)
		if value == nil {
			break
		}
		node = value
		line = d.line + key.Line - 1
	}
	return line
}

// child returns a key and its value. A list's element is its own key.
func child(n *yamlnode.Node, step fieldpath.Step) (key, value *yamlnode.Node) {
	if n.Kind == yamlnode.AliasNode {
		n = n.Alias
	}
	if step.Kind == fieldpath.IndexStep && n.Kind == yamlnode.SequenceNode && step.Index < len(n.Content) {
		return n.Content[step.Index], n.Content[step.Index]
	}
	for i := 0; n.Kind == yamlnode.MappingNode && i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == step.Name {
			key, value = n.Content[i], n.Content[i+1]
		}
	}
	return key, value
}

func (d *Document) findRepeats(n *yamlnode.Node) {
	seen := map[string]bool{}
	for i, c := range n.Content {
		if n.Kind == yamlnode.MappingNode && i%2 == 0 && c.Value != "<<" {
			if seen[c.Value] {
				d.addRepeat(c, n == d.root)
				if n == d.root && (c.Value == "apiVersion" || c.Value == "kind") {
					clear(seen) // another object starts here, and one report covers all its keys
				}
			}
			seen[c.Value] = true
		}
		d.findRepeats(c)
	}
}

func (d *Document) addRepeat(key *yamlnode.Node, isTopLevel bool) {
	cause := fmt.Sprintf("the key %s is given twice", prose.Quote(key.Value))
	if isTopLevel {
		cause += " (is a --- missing between two documents?)"
	}
	d.Repeats = append(d.Repeats, Error{Line: d.line + key.Line - 1, Cause: cause})
}

var anchor = regexp.MustCompile(`(^|[\s\[{,:])&[\w-]`)

// checkAliases refuses a document whose aliases expand it to many times its size.
// The parser's own guard counts nodes, so it misses a long string that is repeated.
func (d *Document) checkAliases() *Error {
	const factor, allowance = 20, 64 << 10
	if bytes.IndexByte(d.text, '*') < 0 || bytes.IndexByte(d.text, '&') < 0 || !anchor.Match(d.text) {
		return nil
	}
	limit := factor*len(d.text) + allowance
	sizes := map[*yamlnode.Node]int{}
	var size func(*yamlnode.Node) int
	size = func(n *yamlnode.Node) int {
		if n.Kind == yamlnode.AliasNode {
			if known, done := sizes[n.Alias]; done {
				return known
			}
			return limit + 1 // an alias inside its own anchor
		}
		total := 1 + len(n.Value)
		for _, c := range n.Content {
			total = min(total+size(c), limit+1)
		}
		if n.Anchor != "" {
			sizes[n] = total
		}
		return total
	}
	expanded := size(d.tree())
	d.root = nil // most documents never need the tree again
	if expanded > limit {
		cause := fmt.Sprintf("its aliases (*name) expand this document to more than %d times its size", factor)
		return &Error{Line: d.Line(), Cause: cause}
	}
	return nil
}
