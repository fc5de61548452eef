package view

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/umpire/umpire/internal/escape"
)

// gutter is the space between two columns.
const gutter = "  "

// cell is one value in a table. Its text is already escaped.
type cell struct {
	text       string
	style      style
	alignRight bool
}

// dash stands for no value.
var dash = styled(faint, "-")

func text(s string) cell               { return styled(plain, s) }
func styled(st style, s string) cell   { return cell{text: escape.Text(s), style: st} }
func number[N int32 | int64](n N) cell { return text(fmt.Sprint(n)).right() }

func (c cell) right() cell {
	c.alignRight = true
	return c
}

func (c cell) width() int { return runewidth.StringWidth(c.text) }

// joined is a cell of names, or a dash if there are none.
func joined(st style, names []string) cell {
	if len(names) == 0 {
		return dash
	}
	return styled(st, strings.Join(names, ", "))
}

// table is rows under headings. A heading is aligned like the first cell below it.
type table struct {
	headings []string
	rows     [][]cell
}

func newTable(headings ...string) *table { return &table{headings: headings} }

func (t *table) add(cells ...cell) { t.rows = append(t.rows, cells) }

func (t *table) headingRow() []cell {
	row := make([]cell, len(t.headings))
	for i, heading := range t.headings {
		row[i] = styled(bold, heading)
		row[i].alignRight = len(t.rows) > 0 && i < len(t.rows[0]) && t.rows[0][i].alignRight
	}
	return row
}

func (t *table) withHeadings() [][]cell { return append([][]cell{t.headingRow()}, t.rows...) }

func (t *table) columnWidths() []int {
	widths := make([]int, len(t.headings))
	for _, row := range t.withHeadings() {
		for i, c := range row {
			widths[i] = max(widths[i], c.width())
		}
	}
	return widths
}

func (t *table) width() int {
	sum := -len(gutter)
	for _, width := range t.columnWidths() {
		sum += len(gutter) + width
	}
	return sum
}

// table prints nothing for a table with no rows.
func (p *Printer) table(t *table) {
	if len(t.rows) == 0 {
		return
	}
	p.gap()
	widths := t.columnWidths()
	for _, row := range t.withHeadings() {
		p.row(row, widths, "")
	}
}

// row prints the cells, and then rest as a last column.
func (p *Printer) row(row []cell, widths []int, rest string) {
	var line strings.Builder
	for i, c := range row {
		padding := strings.Repeat(" ", widths[i]-c.width())
		if c.alignRight {
			line.WriteString(padding + p.paint(c.style, c.text) + gutter)
		} else {
			line.WriteString(p.paint(c.style, c.text) + padding + gutter)
		}
	}
	p.raw(strings.TrimRight(line.String()+rest, " "))
}
