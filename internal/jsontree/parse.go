package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// ErrTooDeep is returned for a document that nests deeper than is allowed.
var ErrTooDeep = errors.New("nested too deeply")

var errNotUTF8 = errors.New("is not valid UTF-8")

// Parse reads one JSON value that nests at most maxDepth deep.
func Parse(text string, maxDepth int) (*Node, error) {
	if !utf8.ValidString(text) {
		return nil, errNotUTF8
	}
	found := scan(text, false)
	if found.maxDepth > maxDepth {
		return nil, ErrTooDeep
	}
	if !found.hasSpace && json.Valid([]byte(text)) {
		return newShared(text), nil // most text is compact already, and is not copied
	}
	var compact bytes.Buffer
	compact.Grow(len(text))
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return nil, fmt.Errorf("is not valid JSON: %w", err)
	}
	return newShared(compact.String()), nil
}

// Depth is how deep the JSON text nests. The text need not be valid.
func Depth(text string) int { return scan(text, false).maxDepth }

// scanned is what scan finds.
type scanned struct {
	// end is where it stopped.
	end      int
	maxDepth int
	// hasSpace says that there is white space outside the strings.
	hasSpace bool
}

// scan reads the text. With oneValue, it stops at the comma or closing bracket that follows the first value.
func scan(text string, oneValue bool) (found scanned) {
	depth := 0
	for ; found.end < len(text); found.end++ {
		switch text[found.end] {
		case '"':
			found.end = stringEnd(text, found.end) - 1
		case '{', '[':
			depth++
			found.maxDepth = max(found.maxDepth, depth)
		case '}', ']':
			if depth == 0 && oneValue {
				return found
			}
			depth--
		case ',':
			if depth == 0 && oneValue {
				return found
			}
		case ' ', '\t', '\n', '\r':
			found.hasSpace = true
		}
	}
	return found
}

// stringEnd is the index after the closing quote of the string that opens at start.
func stringEnd(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

func unquote(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	var s string
	_ = json.Unmarshal([]byte(quoted), &s) // Parse has validated it
	return s
}

// parseChildren finds the text of each member or element, once. It does not parse inside them.
func (n *Node) parseChildren() {
	if n.parsed || !n.IsObject() && !n.IsArray() {
		return
	}
	n.parsed = true
	n.children = make([]child, 0, min(4, len(n.text)/8)) // a guess that spares small objects a reallocation
	// The text starts with a bracket. One byte follows each key and value: a colon, a comma or the closing bracket.
	for rest := n.text[1:]; len(rest) > 1; {
		var c child
		if n.IsObject() {
			end := stringEnd(rest, 0)
			c.quotedKey = rest[:end]
			c.key = unquote(c.quotedKey)
			rest = rest[end+1:]
		}
		end := scan(rest, true).end
		c.node = newShared(rest[:end])
		rest = rest[end+1:]
		if n.IsObject() {
			n.setMember(c)
		} else {
			n.children = append(n.children, c)
		}
	}
}
