package yamldoc

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/prose"
)

// The YAML library's errors have no types or fields, so this file must read their text. Tests pin each pattern.
var (
	errorPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)
	// These errors quote a part of the document, which may be a secret.
	quotesValue  = regexp.MustCompile(`^(cannot decode|invalid map key|unsupported map key)`)
	quotesAnchor = regexp.MustCompile(`anchor '`)
)

// templateAction matches a Go template action that is outside quotes and comments.
var templateAction = regexp.MustCompile(`(?m)^[^#"'\n]*?(\{\{-?\s*[.$a-zA-Z/(][^\n]*?\}\})`)

// describeError gives a parser's error its line in the file, and names its likely cause.
func (d *Document) describeError(err error) *Error {
	if match := templateAction.FindSubmatchIndex(d.text); match != nil {
		action := string(d.text[match[2]:match[3]])
		// A literal in the action may be a password.
		if quote := strings.IndexAny(action, "\"'`"); quote >= 0 {
			action = action[:quote] + "… }}"
		}
		cause := prose.Clip(action) + " is an unrendered template; run `helm template` and give its output"
		return &Error{d.lineAt(match[2]), cause}
	}
	prefix := errorPrefix.FindStringSubmatch(err.Error())
	line := d.Line()
	if n, err := strconv.Atoi(prefix[1]); err == nil {
		line = d.line + n - 1
	}
	cause := err.Error()[len(prefix[0]):]
	switch {
	case quotesValue.MatchString(cause):
		cause = "a key is not a plain value, or a value does not fit its tag"
	case quotesAnchor.MatchString(cause):
		cause = "a value starts with * but names no anchor; put it in quotes"
	}
	return &Error{line, "not valid YAML: " + prose.Clip(cause) + d.hints()}
}

// hints names the characters that often break YAML that was pasted.
func (d *Document) hints() string {
	var hints string
	if bytes.Contains(d.text, []byte("\n\t")) {
		hints += " (YAML cannot be indented with tabs)"
	}
	if offset := bytes.Index(d.text, []byte("\u00a0")); offset >= 0 {
		hints += fmt.Sprintf(" (line %d has a non-breaking space)", d.lineAt(offset))
	}
	if offset := bytes.Index(d.text, []byte("```")); offset >= 0 {
		hints += fmt.Sprintf(" (line %d has a Markdown fence)", d.lineAt(offset))
	}
	return hints
}

// lineAt is the line in the file of a byte of the document.
func (d *Document) lineAt(offset int) int { return d.line + bytes.Count(d.text[:offset], []byte("\n")) }
