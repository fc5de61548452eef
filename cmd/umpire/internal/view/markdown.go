package view

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/umpire/umpire/internal/escape"
)

// maxNamesInCell is how many entries of a list a table's cell shows.
const maxNamesInCell = 12

// markdownPart prints blocks of Markdown up to a size, and counts the blocks that do not fit.
type markdownPart struct {
	p         *Printer
	bytesLeft int
	omitted   int
	// full shows every entry of a list in a cell.
	full bool
	// heading is printed before the next block that fits.
	heading string
}

func (m *markdownPart) print(block string) {
	block = m.heading + block
	if len(block) >= m.bytesLeft {
		m.omitted++
		return
	}
	m.p.raw(block)
	m.bytesLeft -= len(block) + len("\n")
	m.heading = ""
}

func (m *markdownPart) reportOmitted() {
	if m.omitted > 0 {
		m.p.gap()
		m.p.linef(plain, "_%d more do not fit in a comment. `-o table` shows them._", m.omitted)
	}
	m.omitted = 0
}

// table prints a listing, which may have no lists.
func (m *markdownPart) table(l *listing) {
	headings := l.headingRow()
	if l.lists != nil {
		headings = append(headings, text(l.listHeading))
	}
	titles, rule := "|", "|"
	for _, heading := range headings {
		titles += " " + heading.text[:1] + strings.ToLower(heading.text[1:]) + " |"
		if heading.alignRight {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	m.heading = "\n" + titles + "\n" + rule + "\n"
	for i, row := range l.rows {
		var cells []string
		for _, c := range row {
			cells = append(cells, escapeMarkdown(c.text))
		}
		if l.lists != nil {
			cells = append(cells, m.joinList(l.lists[i]()))
		}
		m.print("| " + strings.Join(cells, " | ") + " |")
	}
}

// joinList shows in bold the cells that have a colour.
func (m *markdownPart) joinList(cells []cell) string {
	var parts []string
	for i, c := range cells {
		if i == maxNamesInCell && !m.full {
			return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(cells)-i)
		}
		part := escapeMarkdown(c.text)
		if c.style != plain {
			part = "**" + part + "**"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$]")
	// listMarker matches what would start a list or a horizontal rule.
	listMarker = regexp.MustCompile(`^(\d+)([.)] )|^([-+].)`)
	backticks  = regexp.MustCompile("`+")
)

// escapeMarkdown makes text show as it is written.
func escapeMarkdown(s string) string {
	s = escape.Text(strings.TrimSpace(s))
	s = markup.ReplaceAllString(s, `\$0`)
	s = listMarker.ReplaceAllString(s, `$1\$2$3`)
	// A zero-width space stops GitHub from notifying the user of that name.
	return strings.ReplaceAll(s, "@", "@&#8203;")
}

// fenced makes a code block. Its fence is longer than any run of backticks in the body.
func fenced(language, body string) string {
	length := 3
	for _, run := range backticks.FindAllString(body, -1) {
		length = max(length, len(run)+1)
	}
	fence := strings.Repeat("`", length)
	return fence + language + "\n" + body + "\n" + fence
}
