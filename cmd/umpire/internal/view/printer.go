// Package view prints replies for people. It escapes text that came from a caller, so that the text
// cannot control a terminal.
package view

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"

	"github.com/umpire/umpire/internal/escape"
)

// The output formats. Only a plan has Markdown.
const (
	Table    = "table"
	Markdown = "markdown"
	JSON     = "json"
	YAML     = "yaml"
)

const defaultWidth = 100

// style is an ANSI text attribute.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	alarm  style = "1;31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// Printer writes to a terminal, a pipe or a file. Each exported method flushes what it prints.
type Printer struct {
	// out keeps the first write error and returns it from Flush, so other writes need no check.
	out *bufio.Writer
	// terminal says that the output understands escape sequences.
	terminal bool
	colour   bool
	width    int
	// needsGap says that the next section must start with an empty line.
	needsGap bool
}

// New returns a Printer. It uses colour only on a terminal, and only if NO_COLOR is not set.
func New(w io.Writer) *Printer {
	p := &Printer{out: bufio.NewWriter(w), width: defaultWidth}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		p.width = columns
	}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.terminal = os.Getenv("TERM") != "dumb"
		p.colour = p.terminal && os.Getenv("NO_COLOR") == ""
		if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns > 0 {
			p.width = columns
		}
	}
	return p
}

func (p *Printer) paint(s style, text string) string {
	if !p.colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// raw prints a line that is already escaped.
func (p *Printer) raw(line string) {
	fmt.Fprintln(p.out, line)
	p.needsGap = true
}

func (p *Printer) linef(s style, format string, args ...any) {
	p.raw(p.paint(s, escape.Text(fmt.Sprintf(format, args...))))
}

// gap prints the empty line between two sections.
func (p *Printer) gap() {
	if p.needsGap {
		p.raw("")
	}
}

// paragraph wraps text between words, and indents every line after the first a little more.
func (p *Printer) paragraph(s style, indent, text string) {
	words := strings.Split(escape.Text(text), " ")
	line := indent + words[0]
	for _, word := range words[1:] {
		if runewidth.StringWidth(line+" "+word) <= p.width {
			line += " " + word
		} else {
			p.raw(p.paint(s, line))
			line = indent + gutter + word
		}
	}
	p.raw(p.paint(s, line))
}

// lines prints a heading and indented lines, with no wrapping. It prints nothing if there are no lines.
func (p *Printer) lines(s style, heading string, lines []string) {
	if len(lines) == 0 {
		return
	}
	p.gap()
	p.linef(s, "%s", heading)
	for _, line := range lines {
		p.linef(plain, "  %s", line)
	}
}

func messages(notes []*umpirev1.Note) []string {
	var lines []string
	for _, note := range notes {
		lines = append(lines, note.GetMessage())
	}
	return lines
}
