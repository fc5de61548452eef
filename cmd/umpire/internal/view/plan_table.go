package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// planTable prints where things go, then details, then problems, so that the worst is nearest the prompt.
func (p *Printer) planTable(r *report) {
	cut := false
	if m := r.matrix(p.width); m != nil {
		p.table(m)
	} else {
		cut = p.listing(r.spread(r.placed, "CLUSTERS"), r.full)
	}
	cut = p.listing(r.spread(r.divided, "SUBSETS"), r.full) || cut
	cut = p.owners(r) || cut
	p.listing(r.remedyListing(), true)
	p.details(r)
	p.gap()
	for _, sentence := range r.summary() {
		p.paragraph(bold, "", sentence)
	}
	if cut {
		p.paragraph(faint, "", "Long lists are cut short: --only KIND/NAME shows an item in full, and -o json everything.")
	}
	if len(r.GetLosses()) > 0 {
		p.table(r.losses())
		p.gap()
		p.paragraph(bold, "", r.survival())
	}
	for _, s := range r.findings() {
		p.section(s)
	}
}

func names(list []string) func() []cell {
	return func() []cell {
		cells := make([]cell, len(list))
		for i, name := range list {
			cells[i] = text(name)
		}
		return cells
	}
}

// matrix sets items against clusters, giving up idle clusters and then policies to fit. It is nil if it cannot.
func (r *report) matrix(width int) *table {
	used := map[string]bool{}
	for _, item := range r.placed {
		for s := range spots(item) {
			used[s.GetName()] = true
		}
	}
	busy := slices.Sorted(maps.Keys(used))
	for _, name := range r.GetClusters() {
		if !strings.Contains(name, "/") { // Sveltos's clusters have a table of their own
			used[name] = true
		}
	}
	policies := slices.ContainsFunc(r.placed, func(item *umpirev1.PlanItem) bool { return item.GetPolicy() != "" })
	for i, clusters := range [][]string{slices.Sorted(maps.Keys(used)), busy, busy} {
		if len(clusters)*len(" "+gutter) > width {
			continue
		}
		if t := r.grid(clusters, policies && i < 2); t.fits(width) {
			return t
		}
	}
	return nil
}

func (r *report) grid(clusters []string, policies bool) *table {
	t, lost := newTable("ITEM"), anyLost(r.placed)
	if policies {
		t.headings = append(t.headings, "POLICY")
	}
	t.headings = append(append(t.headings, clusters...), "TOTAL")
	if lost {
		t.headings = append(t.headings, "LOST")
	}
	for _, item := range r.placed {
		row := []cell{text(label(item))}
		if policies {
			row = append(row, text(cmp.Or(item.GetPolicy(), "-")))
		}
		cells := slices.Repeat([]cell{{"-", faint, true}}, len(clusters))
		for s := range spots(item) {
			i, _ := slices.BinarySearch(clusters, s.GetName())
			cells[i] = s.cell()
		}
		if row = append(append(row, cells...), total(item)); lost {
			row = append(row, number(item.GetLost()))
		}
		t.add(row...)
	}
	return t
}

func anyLost(items []*umpirev1.PlanItem) bool {
	return slices.ContainsFunc(items, func(item *umpirev1.PlanItem) bool { return item.GetLost() > 0 })
}

// spread gives each item a list of where it is.
func (r *report) spread(items []*umpirev1.PlanItem, heading string) *listing {
	l, lost := newListing("ITEM", "TOTAL", heading), anyLost(items)
	if lost {
		l.headings = append(l.headings, "LOST")
	}
	for _, item := range items {
		row := []cell{text(label(item)), total(item)}
		if lost {
			row = append(row, number(item.GetLost()))
		}
		l.add(func() []cell { return where(item, item.GetSystem() != "OpenKruise") }, row...)
	}
	return l
}

func (r *report) remedyListing() *listing {
	l := newListing("REMEDY ACTIONS", "CLUSTERS")
	for _, g := range r.remedies() {
		l.add(names(g.names), styled(yellow, g.key))
	}
	return l
}

// ownerListing has a row for each way in which an item is owned.
func (r *report) ownerListing() *listing {
	l := newListing("ITEM", "OWNER", "REFUSED", "CLUSTERS")
	for _, item := range r.owned {
		all := ownerships(item)
		if len(all) == 0 {
			l.add(names(nil), text(label(item)), total(item), styled(faint, "-"))
		}
		for _, g := range all {
			l.add(names(g.names), text(label(item)), g.key.owner, text(cmp.Or(g.key.refused, "-")))
		}
	}
	return l
}

// owners prints who owns what, as a table if that fits and else as a block for each item.
func (p *Printer) owners(r *report) (cut bool) {
	l := r.ownerListing()
	if l.fits(p.width - narrowestList - len(gutter)) {
		return p.listing(l, r.full)
	}
	for i, row := range l.rows {
		if i == 0 || row[0] != l.rows[i-1][0] {
			p.gap()
			p.raw(p.paint(bold, row[0].text))
		}
		p.paragraph(row[1].style, gutter, "owner    "+row[1].text)
		const on = "  on       "
		lines, short := p.fill(l.lists[i](), p.width-len(on), r.full)
		p.raw(on + strings.Join(lines, "\n"+strings.Repeat(" ", len(on))))
		if cut = cut || short; row[2].text != "-" {
			p.paragraph(plain, gutter, "refused  "+row[2].text)
		}
	}
	return cut
}

// details prints diffs, explanations and rendered objects.
func (p *Printer) details(r *report) {
	for _, item := range r.shown {
		for _, diff := range diffs(item) {
			p.gap()
			p.paragraph(bold, "", footnote+" "+label(item)+" on "+r.few(diff.names))
			for line := range strings.SplitSeq(diff.key, "\n") {
				p.linef(diffStyles[line[:min(1, len(line))]], "  %s", line)
			}
		}
	}
	for _, s := range r.explanations() {
		p.section(s)
	}
	for _, item := range r.shown {
		for _, target := range item.GetTargets() {
			if target.GetObject() != nil || target.GetObjectJson() != "" {
				p.gap()
				p.linef(cyan, "--- # %s on %s", label(item), target.GetName())
				p.raw(objectYAML(target.GetObject(), target.GetObjectJson()))
			}
		}
	}
}

var diffStyles = map[string]style{"+": green, "-": red, "@": cyan}

func (p *Printer) section(s section) {
	p.gap()
	p.paragraph(s.style, "", s.heading)
	for _, line := range s.lines {
		p.paragraph(plain, gutter, line)
	}
}
