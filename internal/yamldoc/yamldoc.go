// Package yamldoc turns a file as people save it, YAML or JSON, into JSON
// documents that can still say which line a field came from.
//
// YAML is read as kubectl reads it, so an unquoted "no" is a boolean.
package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/textfile"
)

// Document is one document of a file.
type Document struct {
	// JSON is its content, unless Err is set.
	JSON []byte
	Err  *Error
	// Repeats lists the keys that are given twice. The last of each is in JSON.
	Repeats []Error

	text []byte
	line int // where text starts in the file, from 1
	root *yamlnode.Node
}

// Error is a problem at a line of the file.
type Error struct {
	Line  int
	Cause string
	// IsTemplate says that the text is a template, which some tool must render first.
	IsTemplate bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Read yields the documents that are not empty. One that is broken does not hide the others.
func Read(file []byte) iter.Seq[*Document] {
	return func(yield func(*Document) bool) {
		text, err := normalise(file)
		if err != nil {
			yield(&Document{Err: err, line: 1})
			return
		}
		for part := range split(text) {
			documents := part.asJSON()
			if documents == nil {
				part.convert()
				documents = []*Document{part}
			}
			for _, d := range documents {
				if string(d.JSON) != "null" && !yield(d) {
					return
				}
			}
		}
	}
}

// Text converts a file to valid UTF-8. Read gives the same documents for the result as for the file.
func Text(file []byte) (string, *Error) {
	text, err := normalise(file)
	if err != nil {
		return "", err
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return "", &Error{Line: number, Cause: "the text is neither UTF-8 nor UTF-16; save the file as UTF-8"}
		}
	}
	return string(text), nil
}

// normalise gives UTF-8 with no byte-order mark, and \n for line ends.
func normalise(file []byte) ([]byte, *Error) {
	text, err := textfile.Decode(file)
	if err != nil {
		return nil, &Error{Line: 1, Cause: err.Error()}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		const cause = "the file is not text, or is UTF-16 with no byte-order mark; save it as UTF-8"
		return nil, &Error{Line: 1, Cause: cause}
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	// Files that were joined with cat each bring their own mark.
	if mark := []byte("\n\uFEFF"); bytes.Contains(text, mark) {
		text = bytes.ReplaceAll(text, mark, []byte("\n"))
	}
	return text, nil
}

// split cuts a stream at its document markers.
func split(text []byte) iter.Seq[*Document] {
	return func(yield func(*Document) bool) {
		start, startLine := 0, 1
		offset, number := 0, 0
		for line := range bytes.Lines(text) {
			number++
			if isDirective := bytes.HasPrefix(line, []byte("%YAML")); isDirective || isMarker(line) {
				if !yield(&Document{text: text[start:offset], line: startLine}) {
					return
				}
				// A document may start on the line of its marker.
				start, startLine = offset+len("---"), number
				if isDirective {
					start, startLine = offset+len(line), number+1
				}
			}
			offset += len(line)
		}
		yield(&Document{text: text[start:], line: startLine})
	}
}

// isMarker reports whether the line starts or ends a document.
func isMarker(line []byte) bool {
	hasMarker := bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))
	return hasMarker && (len(line) == 3 || line[3] <= ' ')
}

// asJSON returns the JSON values that the text consists of, or nil if it is anything
// else. JSON is nearly YAML, but not in every escape, and is far quicker to read.
func (d *Document) asJSON() []*Document {
	if trimmed := bytes.TrimSpace(d.text); len(trimmed) == 0 || trimmed[0] != '{' && trimmed[0] != '[' {
		return nil
	}
	var documents []*Document
	decoder := json.NewDecoder(bytes.NewReader(d.text))
	for line, counted := d.line, 0; ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			return nil
		}
		start := int(decoder.InputOffset()) - len(value)
		line += bytes.Count(d.text[counted:start], []byte("\n"))
		counted = start
		documents = append(documents, &Document{JSON: value, text: value, line: line})
	}
}

func (d *Document) convert() {
	d.Err = d.checkAliases()
	if d.Err != nil {
		return
	}
	var err error
	d.JSON, err = yaml.YAMLToJSONStrict(d.text)
	if err == nil {
		return
	}
	// Strict mode also refuses a key that overrides a merged one, which is valid YAML.
	d.JSON, err = yaml.YAMLToJSON(d.text)
	if err != nil {
		d.Err = d.describeError(err)
		return
	}
	d.findRepeats(d.tree())
}
