package view

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// GitHub refuses a comment of over 65,536 characters, so each part has a share of that.
const (
	tableBytes   = 24_000
	detailBytes  = 22_000
	warningBytes = 6_000
	errorBytes   = 10_000
)

// mostSpots is how many clusters a table's cell names.
const mostSpots = 12

// planMarkdown prints a plan as a comment on a pull request.
func (p *Printer) planMarkdown(r *report) {
	p.raw("**umpire plan:** " + escape(strings.Join(r.summary(), " ")))
	if len(r.GetErrors()) > 0 {
		p.raw("\n**Some input could not be read, so this plan is incomplete.**")
	} else if r.GetFailed() {
		p.raw("\n**This plan fails.** The causes are at the end.")
	}
	tables := &budget{p: p, left: tableBytes, full: r.full}
	tables.table(r.spread(r.placed, "CLUSTERS"))
	tables.table(r.spread(r.divided, "SUBSETS"))
	tables.table(r.ownerListing())
	tables.table(r.remedyListing())
	if len(r.GetLosses()) > 0 {
		tables.table(&listing{table: r.losses()})
		p.raw("\n" + escape(r.survival()))
	}
	tables.close()

	details := &budget{p: p, left: detailBytes, full: r.full}
	details.details(r)
	details.close()

	mild, grave := &budget{p: p, left: warningBytes, full: r.full}, &budget{p: p, left: errorBytes, full: r.full}
	for _, s := range r.findings() {
		if s.style == red {
			mild.close()
			grave.section(s)
		} else {
			mild.section(s)
		}
	}
	mild.close()
	grave.close()
}

// budget prints blocks while they fit, and counts those that do not.
type budget struct {
	p             *Printer
	left, dropped int
	full          bool
}

func (b *budget) print(block string) bool {
	if !b.full && len(block) >= b.left {
		b.dropped++
		return false
	}
	b.left -= len(block) + 1
	b.p.raw(block)
	return true
}

func (b *budget) close() {
	if b.dropped > 0 {
		b.p.raw(fmt.Sprintf("\n_%d more left out to fit a comment; `--only KIND/NAME` or `-o table` shows them._", b.dropped))
	}
	b.dropped = 0
}

// under prints blocks, the first that fits with the heading before it.
func (b *budget) under(heading string, n int, block func(i int) string) {
	for i := range n {
		if b.print(heading + block(i)) {
			heading = ""
		}
	}
}

func (b *budget) section(s section) {
	b.under("\n#### "+escape(s.heading)+"\n\n", len(s.lines), func(i int) string { return "- " + escape(s.lines[i]) })
}

func (b *budget) table(l *listing) {
	if len(l.rows) == 0 {
		return
	}
	head, rule := "\n|", "|"
	for i, heading := range slices.DeleteFunc(append(slices.Clone(l.headings), l.heading), func(h string) bool { return h == "" }) {
		head += " " + heading[:1] + strings.ToLower(heading[1:]) + " |"
		if i < len(l.headings) && l.rows[0][i].right {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	b.under(head+"\n"+rule+"\n", len(l.rows), func(i int) string {
		var cells []string
		for _, c := range l.rows[i] {
			cells = append(cells, escape(c.text))
		}
		if l.lists != nil {
			cells = append(cells, b.list(l.lists[i]()))
		}
		return "| " + strings.Join(cells, " | ") + " |"
	})
}

// list has what changes in bold.
func (b *budget) list(cells []cell) string {
	var parts []string
	for i, c := range cells {
		if i == mostSpots && !b.full {
			return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(cells)-i)
		}
		if part := escape(c.text); c.style == plain {
			parts = append(parts, part)
		} else {
			parts = append(parts, "**"+part+"**")
		}
	}
	return strings.Join(parts, ", ")
}

func (b *budget) details(r *report) {
	block := func(mark string, item *umpirev1.PlanItem, on, language, body string) {
		b.print(fmt.Sprintf("\n%s**%s** on %s\n\n%s", mark, escape(label(item)), escape(on), fenced(language, body)))
	}
	for _, item := range r.shown {
		for _, diff := range diffs(item) {
			block(escape(footnote)+" ", item, r.few(diff.names), "diff", SafeLines(diff.key))
		}
	}
	for _, s := range r.explanations() {
		b.section(s)
	}
	for _, item := range r.shown {
		for _, target := range item.GetTargets() {
			if target.GetObject() != nil || target.GetObjectJson() != "" {
				block("", item, target.GetName(), "yaml", objectYAML(target.GetObject(), target.GetObjectJson()))
			}
		}
	}
}

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$]")
	// listMarker would start a list or a rule at the start of a line.
	listMarker = regexp.MustCompile(`^(\d+)([.)] )|^([-+].)`)
	backticks  = regexp.MustCompile("`+")
)

// escape makes text stay text. A zero-width space keeps a name from mentioning anyone.
func escape(s string) string {
	s = markup.ReplaceAllString(Safe(strings.TrimSpace(s)), `\$0`)
	return strings.ReplaceAll(listMarker.ReplaceAllString(s, `$1\$2$3`), "@", "@&#8203;")
}

// fenced puts text in a fence that nothing in it can close.
func fenced(language, body string) string {
	length := 3
	for _, run := range backticks.FindAllString(body, -1) {
		length = max(length, len(run)+1)
	}
	fence := strings.Repeat("`", length)
	return fence + language + "\n" + body + "\n" + fence
}
