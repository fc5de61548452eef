// Package view prints replies for people. Whatever came from a caller is made
// safe for a terminal on its way out.
package view

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// style is an ANSI text attribute.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// Printer writes to a terminal, a pipe or a file.
type Printer struct {
	out    *bufio.Writer
	colour bool
	width  int
	wrote  bool
}

// New returns a Printer that uses colour only on a terminal, and never if NO_COLOR is set.
func New(w io.Writer) *Printer {
	p := &Printer{out: bufio.NewWriter(w), width: 100}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		p.width = columns
	}
	if f, ok := w.(*os.File); ok && IsTerminal(f) {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
			p.width = columns
		}
	}
	return p
}

// IsTerminal reports whether w is a terminal.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Flush writes what is buffered, and returns the first error of any write.
func (p *Printer) Flush() error { return p.out.Flush() }

// Safe escapes whatever could move the cursor, change colours or reorder text.
func Safe(s string) string {
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if unsafe(r) {
			quoted := strconv.QuoteRuneToASCII(r)
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// SafeLines is Safe for text whose line breaks are meant.
func SafeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i := range lines {
		lines[i] = Safe(lines[i])
	}
	return strings.Join(lines, "\n")
}

func unsafe(r rune) bool {
	return unicode.IsControl(r) || r == unicode.ReplacementChar || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func (p *Printer) paint(s style, text string) string {
	if !p.colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// raw writes a line that is already safe. Flush reports a failed write.
func (p *Printer) raw(line string) {
	_, _ = p.out.WriteString(line + "\n")
	p.wrote = true
}

func (p *Printer) linef(s style, format string, args ...any) {
	p.raw(p.paint(s, Safe(fmt.Sprintf(format, args...))))
}

// gap separates sections.
func (p *Printer) gap() {
	if p.wrote {
		p.raw("")
	}
}

func (p *Printer) notes(s style, heading string, notes []*umpirev1.Note) {
	if len(notes) == 0 {
		return
	}
	p.gap()
	p.linef(s, "%s", heading)
	for _, note := range notes {
		p.linef(plain, "  %s", note.GetMessage())
	}
}

// Message prints a message as "json" or "yaml", and flushes.
func (p *Printer) Message(m proto.Message, format string) error {
	text, err := wire.EncodeJSON(m)
	if err != nil {
		return err
	}
	return p.data(text, format)
}

func (p *Printer) data(text []byte, format string) error {
	text, err := layOut(text, format, "")
	if err != nil {
		return err
	}
	if _, _ = p.out.Write(text); format != "yaml" { // Flush reports a failed write
		p.raw("")
	}
	return p.Flush()
}

// layOut turns JSON into "yaml", or into indented "json" whose later lines start with margin.
func layOut(text []byte, format, margin string) ([]byte, error) {
	if format == "yaml" {
		return yaml.JSONToYAML(escapeJSON(text))
	}
	// protojson varies its spacing on purpose; indenting it makes it stable.
	var indented bytes.Buffer
	err := json.Indent(&indented, text, margin, "  ")
	return escapeJSON(indented.Bytes()), err
}

// escapeJSON escapes the control characters that JSON allows in a string but a terminal obeys.
func escapeJSON(text []byte) []byte {
	risky := func(r rune) bool { return r > '~' && unsafe(r) }
	var out []byte
	for {
		i := bytes.IndexFunc(text, risky)
		if i < 0 && out == nil {
			return text
		} else if i < 0 {
			return append(out, text...)
		}
		r, size := utf8.DecodeRune(text[i:])
		out, text = fmt.Appendf(append(out, text[:i]...), `\u%04x`, r), text[i+size:]
	}
}
