package view

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

const gutter = "  "

type cell struct {
	text  string
	style style
	right bool
}

func text(s string) cell             { return cell{text: Safe(s)} }
func styled(st style, s string) cell { return cell{text: Safe(s), style: st} }
func number(n int32) cell            { return cell{text: fmt.Sprint(n), right: true} }

// list is a cell of names, or a dash if there are none.
func list(st style, names []string) cell {
	if len(names) == 0 {
		return styled(faint, "-")
	}
	return styled(st, strings.Join(names, ", "))
}

// change is a cell with a signed difference, or an empty one.
func change(delta int32) cell {
	switch {
	case delta > 0:
		return cell{fmt.Sprintf("%+d", delta), green, true}
	case delta < 0:
		return cell{fmt.Sprint(delta), red, true}
	}
	return cell{right: true}
}

// table is rows under headings. A heading takes the alignment of its column.
type table struct {
	headings []string
	rows     [][]cell
}

func newTable(headings ...string) *table { return &table{headings: headings} }

func (t *table) add(cells ...cell) { t.rows = append(t.rows, cells) }

func (t *table) withHeadings() [][]cell {
	head := make([]cell, len(t.headings))
	for i, heading := range t.headings {
		head[i] = styled(bold, heading)
		head[i].right = len(t.rows) > 0 && i < len(t.rows[0]) && t.rows[0][i].right
	}
	return append([][]cell{head}, t.rows...)
}

func (t *table) widths() []int {
	widths := make([]int, len(t.headings))
	for _, row := range t.withHeadings() {
		for i, c := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(c.text))
		}
	}
	return widths
}

func (t *table) fits(width int) bool {
	for _, w := range t.widths() {
		width -= w + len(gutter)
	}
	return width+len(gutter) >= 0
}

func (p *Printer) table(t *table) {
	if len(t.rows) == 0 {
		return
	}
	p.gap()
	widths := t.widths()
	for _, row := range t.withHeadings() {
		p.row(row, widths)
	}
}

func (p *Printer) row(row []cell, widths []int) {
	var line strings.Builder
	for i, c := range row {
		padding := strings.Repeat(" ", max(0, widths[i]-runewidth.StringWidth(c.text)))
		if c.right {
			line.WriteString(padding + p.paint(c.style, c.text) + gutter)
		} else {
			line.WriteString(p.paint(c.style, c.text) + padding + gutter)
		}
	}
	p.raw(strings.TrimRight(line.String(), " "))
}
