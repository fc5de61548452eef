package view

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

// paragraph prints text within the width, with later lines further in. A word is never cut.
func (p *Printer) paragraph(s style, indent, text string) {
	line, used := indent, len(indent)
	for i, word := range strings.Split(Safe(text), " ") {
		width := runewidth.StringWidth(word)
		if i > 0 && used+1+width > p.width {
			p.raw(p.paint(s, line))
			line, used = indent+gutter, len(indent+gutter)
		} else if i > 0 {
			line, used = line+" ", used+1
		}
		line, used = line+word, used+width
	}
	p.raw(p.paint(s, line))
}

// listing is a table whose last column is a list, which may be far longer than a line.
type listing struct {
	*table
	heading string
	// lists make each row's list when it is printed, since all together can be very large.
	lists []func() []cell
}

func newListing(headings ...string) *listing {
	last := len(headings) - 1
	return &listing{table: newTable(headings[:last]...), heading: headings[last]}
}

func (l *listing) add(list func() []cell, cells ...cell) {
	l.table.add(cells...)
	l.lists = append(l.lists, list)
}

// narrowestList is the least room in which a list is worth starting beside its row.
const narrowestList = 28

// listing prints lists in full or cut to a line each, and reports whether it cut any.
func (p *Printer) listing(l *listing, full bool) (cut bool) {
	if len(l.rows) == 0 {
		return false
	}
	p.gap()
	widths, margin := l.widths(), 0
	for _, w := range widths {
		margin += w + len(gutter)
	}
	beside := p.width-margin >= narrowestList
	if !beside {
		margin = 2 * len(gutter)
	}
	for i, row := range l.withHeadings() {
		lines := []string{p.paint(bold, l.heading)}
		if i > 0 {
			var short bool
			lines, short = p.fill(l.lists[i-1](), p.width-margin, full)
			cut = cut || short
		}
		if beside {
			p.row(append(row[:len(row):len(row)], cell{text: lines[0]}), append(widths, 0))
			lines = lines[1:]
		} else {
			p.row(row, widths)
		}
		for _, line := range lines {
			p.raw(strings.Repeat(" ", margin) + line)
		}
	}
	return cut
}

// fill lays a list out in lines, or in one line that counts what it leaves out.
func (p *Printer) fill(list []cell, width int, full bool) (lines []string, cut bool) {
	if len(list) == 0 {
		return []string{p.paint(faint, "-")}, false
	}
	more := func(n int) string { return fmt.Sprintf(" and %d more", n) }
	line, used := p.paint(list[0].style, list[0].text), runewidth.StringWidth(list[0].text)
	for i, c := range list[1:] {
		left, needs := len(list)-i-2, len(", ")+runewidth.StringWidth(c.text)
		reserve := 0
		if left > 0 && full {
			reserve = len(",")
		} else if left > 0 {
			reserve = len(more(left))
		}
		switch {
		case used+needs+reserve <= width:
			line, used = line+", "+p.paint(c.style, c.text), used+needs
		case full:
			lines = append(lines, line+",")
			line, used = p.paint(c.style, c.text), needs-len(", ")
		default:
			return []string{line + p.paint(faint, more(left+1))}, true
		}
	}
	return append(lines, line), false
}
