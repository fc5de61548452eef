package view

import (
	"strings"
)

// diffStyles goes by the first character of a line.
var diffStyles = map[string]style{"+": green, "-": red, "@": cyan}

// planTable prints the deletions, the items, the details, the summary and the problems.
// The most serious problem is last, so it stays on the screen.
func (p *Printer) planTable(r *report) {
	p.sections(r.deletions())
	shortened := p.planItems(r)
	p.planDetails(r)
	p.gap()
	for _, sentence := range r.summary() {
		p.paragraph(bold, "", sentence)
	}
	if shortened {
		p.paragraph(faint, "", "Long lists are shortened. --only KIND/NAME shows one item in full, and -o json shows all.")
	}
	if len(r.GetLosses()) > 0 {
		p.table(r.lossTable())
		p.gap()
		p.paragraph(bold, "", r.lossSummary())
	}
	p.sections(r.warnings()...)
	p.sections(r.unplannedChanges())
	p.sections(r.failures()...)
}

// planItems prints a table for each kind of answer. It reports whether it shortened any list.
func (p *Printer) planItems(r *report) (shortened bool) {
	if r.byCluster {
		p.listing(r.clusterListing(), true)
	} else if grid := r.clusterGrid(p.width); grid != nil {
		p.table(grid)
	} else {
		shortened = p.listing(r.targetListing(answerClusters, "CLUSTERS"), r.full)
	}
	subsetsShortened := p.listing(r.targetListing(answerSubsets, "SUBSETS"), r.full)
	ownersShortened := p.owners(r.ownerListing(), r.full)
	p.listing(r.remedyListing(), true)
	return shortened || subsetsShortened || ownersShortened
}

// owners prints an ownerListing as a table if that fits. If not, it prints a block for each item.
func (p *Printer) owners(l *listing, full bool) (shortened bool) {
	if l.fitsBeside(p.width) {
		return p.listing(l, full)
	}
	var previousItem cell
	for i, row := range l.rows {
		item, owner, refused := row[0], row[1], row[2]
		if item != previousItem {
			p.gap()
			p.raw(p.paint(bold, item.text))
			previousItem = item
		}
		p.paragraph(owner.style, gutter, "owner    "+owner.text)
		const on = "  on       "
		lines, short := p.wrapList(l.lists[i](), p.width-len(on), full)
		shortened = shortened || short
		p.raw(on + strings.Join(lines, "\n"+strings.Repeat(" ", len(on))))
		if refused != dash {
			p.paragraph(plain, gutter, "refused  "+refused.text)
		}
	}
	return shortened
}

// planDetails prints diffs, explanations and rendered objects.
func (p *Printer) planDetails(r *report) {
	for diff := range r.diffs {
		p.gap()
		p.paragraph(bold, "", diffMark+" "+diff.item+" on "+diff.targets)
		for line := range strings.SplitSeq(diff.body, "\n") {
			first := line[:min(1, len(line))]
			p.linef(diffStyles[first], "  %s", line)
		}
	}
	p.sections(r.explanations()...)
	p.sections(r.changesWithNoEffect())
	for object := range r.objects {
		p.gap()
		p.linef(cyan, "--- # %s on %s", object.item, object.targets)
		p.raw(object.body)
	}
}

// sections prints nothing for a section with no lines.
func (p *Printer) sections(sections ...section) {
	for _, s := range sections {
		if len(s.lines) == 0 {
			continue
		}
		p.gap()
		p.paragraph(s.style, "", s.heading)
		for _, line := range s.lines {
			p.paragraph(plain, gutter, line)
		}
	}
}
