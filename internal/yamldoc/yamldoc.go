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
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlnode "go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/prose"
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

// Error is a fault at a line of the file.
type Error struct {
	Line  int
	Cause string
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

// Text gives a file in UTF-8 or UTF-16 as valid UTF-8, which Read reads as it would the file.
func Text(file []byte) (string, *Error) {
	text, err := normalise(file)
	if err != nil {
		return "", err
	}
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) {
			return "", &Error{number, "the text is neither UTF-8 nor UTF-16; save the file as UTF-8"}
		}
	}
	return string(text), nil
}

// normalise gives UTF-8 with no byte-order mark, and \n for line ends.
func normalise(file []byte) ([]byte, *Error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err != nil {
		return nil, &Error{1, err.Error()}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, &Error{1, "the file is not text, or is UTF-16 with no byte-order mark; save it as UTF-8"}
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
		start, startLine, offset, number := 0, 1, 0, 0
		for line := range bytes.Lines(text) {
			number++
			marker := (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) && (len(line) == 3 || line[3] <= ' ')
			if directive := bytes.HasPrefix(line, []byte("%YAML")); marker || directive {
				if !yield(&Document{text: text[start:offset], line: startLine}) {
					return
				}
				if start, startLine = offset+3, number; directive {
					start, startLine = offset+len(line), number+1
				}
			}
			offset += len(line)
		}
		yield(&Document{text: text[start:], line: startLine})
	}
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
		line, counted = line+bytes.Count(d.text[counted:start], []byte("\n")), start
		documents = append(documents, &Document{JSON: value, text: value, line: line})
	}
}

func (d *Document) convert() {
	if d.Err = d.checkAliases(); d.Err != nil {
		return
	}
	var err error
	if d.JSON, err = yaml.YAMLToJSONStrict(d.text); err == nil {
		return
	}
	// Strict mode also refuses a key that overrides a merged one, which is sound YAML.
	if d.JSON, err = yaml.YAMLToJSON(d.text); err != nil {
		d.Err = d.explain(err)
		return
	}
	d.findRepeats(d.tree())
}

var (
	errorLine = regexp.MustCompile(`^yaml: line (\d+): `)
	action    = regexp.MustCompile(`(?m)^[^#"'\n]*?(\{\{-?\s*[.$a-zA-Z/(][^\n]*?\}\})`)
)

// explain places a parser's error in the file, and names its likely cause.
func (d *Document) explain(err error) *Error {
	if at := action.FindSubmatchIndex(d.text); at != nil {
		// A literal within the action may be a password.
		shown := string(d.text[at[2]:at[3]])
		if quote := strings.IndexAny(shown, "\"'`"); quote >= 0 {
			shown = shown[:quote] + "… }}"
		}
		return &Error{
			d.line + bytes.Count(d.text[:at[2]], []byte("\n")),
			fmt.Sprintf("%s is an unrendered template; run `helm template` and give its output", prose.Clip(shown)),
		}
	}
	e := &Error{d.Line(), strings.TrimPrefix(err.Error(), "yaml: ")}
	if m := errorLine.FindStringSubmatch(err.Error()); m != nil {
		n, _ := strconv.Atoi(m[1]) // digits, by the pattern
		e.Line, e.Cause = d.line+n-1, err.Error()[len(m[0]):]
	}
	// These errors quote the value, which may be a secret.
	for _, quoting := range []string{"cannot decode", "invalid map key", "unsupported map key"} {
		if strings.HasPrefix(e.Cause, quoting) {
			e.Cause = "a key is not a plain value, or a value does not fit its tag"
		}
	}
	if strings.Contains(e.Cause, "anchor '") {
		e.Cause = "a value starts with * but names no anchor; put it in quotes"
	}
	if e.Cause = "not valid YAML: " + prose.Clip(e.Cause); bytes.Contains(d.text, []byte("\n\t")) {
		e.Cause += " (YAML cannot be indented with tabs)"
	}
	for _, stray := range [][2]string{{"\u00a0", "a non-breaking space"}, {"```", "a Markdown fence"}} {
		if at := bytes.Index(d.text, []byte(stray[0])); at >= 0 {
			e.Cause += fmt.Sprintf(" (line %d has %s)", d.line+bytes.Count(d.text[:at], []byte("\n")), stray[1])
		}
	}
	return e
}
