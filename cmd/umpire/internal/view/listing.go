package view

import (
	"fmt"
	"strings"
)

// minListWidth is the fewest columns that a list needs to start beside its row. With fewer, it starts below.
const minListWidth = 28

// listing is a table with a list after each row. A list may be much longer than a line.
type listing struct {
	*table
	listHeading string
	// lists are functions, because all the lists together could take too much memory.
	lists []func() []cell
}

func newListing(listHeading string, t *table) *listing {
	return &listing{table: t, listHeading: listHeading}
}

func (l *listing) addWithList(list func() []cell, cells ...cell) {
	l.add(cells...)
	l.lists = append(l.lists, list)
}

func (l *listing) fitsBeside(width int) bool { return l.width()+len(gutter)+minListWidth <= width }

func nameList(names []string) func() []cell {
	return func() []cell {
		cells := make([]cell, len(names))
		for i, name := range names {
			cells[i] = text(name)
		}
		return cells
	}
}

// listing prints each list in full, or else in one line. It reports whether it shortened any.
func (p *Printer) listing(l *listing, full bool) (shortened bool) {
	if len(l.rows) == 0 {
		return false
	}
	widths := l.columnWidths()
	beside := l.fitsBeside(p.width)
	margin := 2 * len(gutter)
	if beside {
		margin = l.width() + len(gutter)
	}
	printRow := func(row []cell, listLines []string) {
		first := ""
		if beside {
			first, listLines = listLines[0], listLines[1:]
		}
		p.row(row, widths, first)
		for _, line := range listLines {
			p.raw(strings.Repeat(" ", margin) + line)
		}
	}

	p.gap()
	printRow(l.headingRow(), []string{p.paint(bold, l.listHeading)})
	for i, row := range l.rows {
		lines, short := p.wrapList(l.lists[i](), p.width-margin, full)
		printRow(row, lines)
		shortened = shortened || short
	}
	return shortened
}

// wrapList joins a list into lines. Unless full is set, it gives one line, which counts the rest.
func (p *Printer) wrapList(list []cell, width int, full bool) (lines []string, shortened bool) {
	if len(list) == 0 {
		list = []cell{dash}
	}
	// ending is what ends a line after which this many cells remain.
	ending := func(remaining int) string {
		switch {
		case remaining == 0:
			return ""
		case full:
			return ","
		}
		return fmt.Sprintf(" and %d more", remaining)
	}
	const separator = ", "
	line := p.paint(list[0].style, list[0].text)
	used := list[0].width()
	for i := 1; i < len(list); i++ {
		c := list[i]
		remaining := len(list) - i
		used += len(separator) + c.width()
		switch {
		case used+len(ending(remaining-1)) <= width:
			line += separator + p.paint(c.style, c.text)
		case full:
			lines = append(lines, line+ending(remaining))
			line = p.paint(c.style, c.text)
			used = c.width()
		default:
			return []string{line + p.paint(faint, ending(remaining))}, true
		}
	}
	return append(lines, line), false
}
