package yamldoc

import (
	"bytes"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/prose"
)

// The YAML library's errors have no types or fields, so this file must read their text. Tests pin each pattern.
var (
	errorPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)
	// These errors quote a part of the document, which may be a secret.
	quotesValue  = regexp.MustCompile(`^(cannot decode|invalid map key|unsupported map key)`)
	quotesAnchor = regexp.MustCompile(`anchor '`)
	// The parser counts lines from 0, and the scanner from 1. These errors are the parser's.
	fromParser = regexp.MustCompile(`^did not find expected (key|node content|',' or|'-' indicator|<)|` +
		`^found (undefined tag handle|duplicate %|incompatible YAML)`)
	// These errors are found after the line that causes them: one that lacks its colon, or opens a quote or a bracket.
	lacksColonOrQuote = regexp.MustCompile(`could not find expected ':'|found unexpected end of stream`)
	lacksBracket      = regexp.MustCompile(`did not find expected (',' or|node content)`)
	badEscape         = regexp.MustCompile(`escape|hexdecimal`)
)

// searchBytes limits how much text is parsed again to find the line of one error.
const searchBytes = 4 << 20

// describeError gives a parser's error its line in the file, and names its likely cause.
func (d *Document) describeError(err error) *Error {
	prefix := errorPrefix.FindStringSubmatch(err.Error())
	cause := err.Error()[len(prefix[0]):]
	lines := splitLines(d.text)
	var index int
	if reported, _ := strconv.Atoi(prefix[1]); reported == 0 {
		index = lines.firstWith(err)
	} else if fromParser.MatchString(cause) {
		index = lines.causeOf(reported, cause)
	} else {
		index = lines.causeOf(reported-1, cause)
	}
	if template := d.templateError(lines.at(index)); template != nil {
		return template
	}
	quote := d.quote(lines, index)
	switch {
	case quotesValue.MatchString(cause):
		cause = "a key is not a plain value, or a value does not fit its tag"
	case quotesAnchor.MatchString(cause):
		cause = "a value starts with * but names no anchor; put it in quotes"
	}
	return &Error{Line: d.line + index, Cause: "not valid YAML: " + prose.Clip(cause) + quote + d.hints()}
}

// lines is a document's text, with the offset at which each line ends. Lines are counted from 0.
type lines struct {
	text []byte
	ends []int
}

func splitLines(text []byte) lines {
	l := lines{text: text}
	end := 0
	for line := range bytes.Lines(bytes.TrimRight(text, " \n")) {
		end += len(line)
		l.ends = append(l.ends, end)
	}
	return l
}

// before is the text of the lines before this one.
func (l lines) before(index int) []byte {
	if index <= 0 || len(l.ends) == 0 {
		return nil
	}
	return l.text[:l.ends[min(index, len(l.ends))-1]]
}

func (l lines) at(index int) []byte { return l.before(index + 1)[len(l.before(index)):] }

func (l lines) errorBefore(index int) error {
	_, err := yaml.YAMLToJSON(l.before(index))
	return err
}

// firstWith finds the line of an error that names none: the first at which the text so far has that error.
func (l lines) firstWith(err error) int {
	budget := searchBytes
	index := sort.Search(len(l.ends)-1, func(i int) bool {
		// Another error means that the text is cut inside a value, so cut it earlier.
		for ; budget > 0; i-- {
			budget -= len(l.before(i + 1))
			if found := l.errorBefore(i + 1); found == nil || found.Error() == err.Error() {
				return found != nil
			}
		}
		return true
	})
	if budget <= 0 {
		return 0
	}
	return index
}

// causeOf gives the line to mend for an error at a line. That is an earlier one if it left something open.
func (l lines) causeOf(index int, cause string) int {
	isAtEnd := index >= len(l.ends)
	reported := max(0, min(index, len(l.ends)-1))
	open := l.errorBefore(index)
	if open == nil || badEscape.MatchString(cause) {
		return reported
	}
	for start, budget := min(index, len(l.ends))-1, searchBytes; start >= 0 && budget > 0; start-- {
		budget -= len(l.before(start))
		if l.errorBefore(start) != nil {
			continue
		}
		// A line that is indented further, or that closes the bracket, is meant to be inside it.
		line := l.at(reported)
		isInside := indentOf(line) > indentOf(l.at(start)) || bytes.IndexAny(bytes.TrimSpace(line), "]}") == 0
		if lacksColonOrQuote.MatchString(open.Error()) || lacksBracket.MatchString(open.Error()) && (isAtEnd || !isInside) {
			return start
		}
		break
	}
	return reported
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " \t-")) }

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

var (
	// templateAction matches an action of a Go or Jinja template that is outside quotes and comments.
	templateAction = regexp.MustCompile(`(?m)^[^#"'\n]*?(\{\{-?\s*[.$a-zA-Z_/(][^\n]*?\}\}|\{%[^\n]*?%\})`)
	anyAction      = regexp.MustCompile(`\{\{[^\n]*?\}\}|\{%[^\n]*?%\}`)
)

func isValid(text []byte) bool {
	_, err := yaml.YAMLToJSON(text)
	return err == nil
}

// templateError is nil unless template actions are what breaks the document. A valid one may hold some in its strings.
func (d *Document) templateError(badLine []byte) *Error {
	match := templateAction.FindSubmatchIndex(d.text)
	if match == nil || !anyAction.Match(badLine) && !isValid(anyAction.ReplaceAll(d.text, nil)) {
		return nil
	}
	action := string(d.text[match[2]:match[3]])
	// A literal in the action may be a password.
	if quote := strings.IndexAny(action, "\"'`"); quote >= 0 {
		action = action[:quote] + "… }}"
	}
	if MentionsSecret(d.text) {
		action = "{{ … }}"
	}
	cause := prose.Clip(action) + " is an unrendered template; run `helm template` and give its output"
	return &Error{Line: d.lineAt(match[2]), Cause: cause, IsTemplate: true}
}
