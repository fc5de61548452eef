package view

import (
	"fmt"
	"strings"
)

// GitHub refuses a comment of over 65,536 characters, so each part gets a share of that.
const (
	tableBytes   = 24_000
	detailBytes  = 22_000
	warningBytes = 6_000
	errorBytes   = 10_000
)

// planMarkdown prints a plan as a comment for a pull request.
func (p *Printer) planMarkdown(r *report) {
	newPart := func(bytes int) *markdownPart { return &markdownPart{p: p, bytesLeft: bytes, full: r.full} }

	p.raw("**umpire plan:** " + escapeMarkdown(strings.Join(r.summary(), " ")))
	if len(r.GetErrors()) > 0 {
		p.raw("\n**Some input could not be read, so this plan is incomplete.**")
	} else if r.GetFailed() {
		p.raw("\n**This plan fails.** The causes are at the end.")
	}

	tables := newPart(tableBytes)
	tables.table(r.targetListing(answerClusters, "CLUSTERS"))
	tables.table(r.targetListing(answerSubsets, "SUBSETS"))
	tables.table(r.ownerListing())
	tables.table(r.remedyListing())
	if len(r.GetLosses()) > 0 {
		tables.table(&listing{table: r.lossTable()})
		p.raw("\n" + escapeMarkdown(r.lossSummary()))
	}
	tables.reportOmitted()

	details := newPart(detailBytes)
	for diff := range r.diffs {
		details.code(escapeMarkdown(diffMark)+" ", "diff", diff)
	}
	for _, s := range r.explanations() {
		details.section(s)
	}
	for object := range r.objects {
		details.code("", "yaml", object)
	}
	details.reportOmitted()

	// Errors have their own part, so that many warnings cannot push them out.
	warnings := newPart(warningBytes)
	errors := newPart(errorBytes)
	for _, s := range r.problems() {
		if s.style == red {
			warnings.reportOmitted()
			errors.section(s)
		} else {
			warnings.section(s)
		}
	}
	warnings.reportOmitted()
	errors.reportOmitted()
}

func (m *markdownPart) section(s section) {
	m.heading = "\n#### " + escapeMarkdown(s.heading) + "\n\n"
	for _, line := range s.lines {
		m.print("- " + escapeMarkdown(line))
	}
}

func (m *markdownPart) code(mark, language string, block codeBlock) {
	m.heading = fmt.Sprintf("\n%s**%s** on %s\n\n", mark, escapeMarkdown(block.item), escapeMarkdown(block.targets))
	m.print(fenced(language, block.body))
}
