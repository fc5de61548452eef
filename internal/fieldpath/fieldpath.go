// Package fieldpath names a field of a request or a manifest, such as targets[2].min.
package fieldpath

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Path leads from the top of a document to one value. The empty path is the whole document.
// No method changes a Path.
type Path []Step

// Step is one part of a Path.
type Step struct {
	Kind StepKind
	// Name is the name of a field, or the key of a map entry.
	Name string
	// Index is the position of a list element, from 0.
	Index int
}

// StepKind says what a Step leads to.
type StepKind int

// The kinds of step, and how they are written.
const (
	FieldStep StepKind = iota // .name
	IndexStep                 // [2]
	KeyStep                   // ["key"]
)

// New returns the path through these fields.
func New(names ...string) Path { return Path(nil).Field(names...) }

// Field returns the path that goes on from p through these fields.
func (p Path) Field(names ...string) Path {
	longer := append(make(Path, 0, len(p)+len(names)), p...)
	for _, name := range names {
		longer = append(longer, Step{Kind: FieldStep, Name: name})
	}
	return longer
}

// Index returns the path of an element of the list at p.
func (p Path) Index(i int) Path { return p.Join(Path{{Kind: IndexStep, Index: i}}) }

// Key returns the path of an entry of the map at p.
func (p Path) Key(key string) Path { return p.Join(Path{{Kind: KeyStep, Name: key}}) }

// Join returns the path that goes on from p through rest.
func (p Path) Join(rest Path) Path { return slices.Concat(p, rest) }

// Parent returns p without its last step. The empty path is its own parent.
func (p Path) Parent() Path { return p[:max(0, len(p)-1)] }

// CutPrefix returns the rest of p, if p starts with prefix.
func (p Path) CutPrefix(prefix Path) (rest Path, found bool) {
	if len(p) < len(prefix) || !slices.Equal(p[:len(prefix)], prefix) {
		return p, false
	}
	return p[len(prefix):], true
}

// CutElement returns the index and the rest of p, if p leads into an element of the list.
func (p Path) CutElement(list Path) (index int, rest Path, found bool) {
	rest, found = p.CutPrefix(list)
	if !found || len(rest) == 0 || rest[0].Kind != IndexStep {
		return 0, p, false
	}
	return rest[0].Index, rest[1:], true
}

// String writes the path as the API gives it.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch step.Kind {
		case IndexStep:
			text.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case KeyStep:
			text.WriteString("[" + strconv.Quote(step.Name) + "]")
		case FieldStep:
			if i > 0 {
				text.WriteByte('.')
			}
			text.WriteString(step.Name)
		}
	}
	return text.String()
}

var stepPattern = regexp.MustCompile(`\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|\.?([^.\[]+)`)

// Parse reads a path that came over the network as text. The result always prints as that text.
// A field name with a dot in it is read as two fields.
func Parse(text string) Path {
	var path Path
	for _, match := range stepPattern.FindAllStringSubmatch(text, -1) {
		step := Step{Kind: FieldStep, Name: match[3]}
		if index, err := strconv.Atoi(match[1]); err == nil {
			step = Step{Kind: IndexStep, Index: index}
		} else if key, err := strconv.Unquote(match[2]); err == nil {
			step = Step{Kind: KeyStep, Name: key}
		}
		path = append(path, step)
	}
	if path.String() != text {
		return New(text) // a caller's unknown field can have any name
	}
	return path
}
