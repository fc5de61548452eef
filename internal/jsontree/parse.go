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
	if len(text) > maxDepth && Depth(text) > maxDepth {
		return nil, ErrTooDeep
	}
	var compact bytes.Buffer
	compact.Grow(len(text))
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return nil, fmt.Errorf("is not valid JSON: %w", err)
	}
	if compact.Len() < len(text) {
		text = compact.String()
	}
	return newShared(text), nil
}

// Depth is how deep the JSON text nests. The text need not be valid.
func Depth(text string) int {
	_, maxDepth := scan(text, false)
	return maxDepth
}

// scan reads the text, and returns where it stopped and the greatest depth that it reached.
// With oneValue, it stops at the comma or closing bracket that follows the first value.
func scan(text string, oneValue bool) (end, maxDepth int) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{', '[':
			depth++
			maxDepth = max(maxDepth, depth)
		case '}', ']':
			if depth == 0 && oneValue {
				return i, maxDepth
			}
			depth--
		case ',':
			if depth == 0 && oneValue {
				return i, maxDepth
			}
		}
	}
	return len(text), maxDepth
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
		end, _ := scan(rest, true)
		c.node = newShared(rest[:end])
		rest = rest[end+1:]
		if n.IsObject() {
			n.setMember(c)
		} else {
			n.children = append(n.children, c)
		}
	}
}
