package view

import (
	"fmt"
	"strings"
)

// GitHub refuses a comment of over 65,536 characters, so each part gets a share of that.
const (
	deletionBytes = 3_000
	tableBytes    = 22_000
	detailBytes   = 18_000
	changeBytes   = 3_000
	warningBytes  = 6_000
	errorBytes    = 10_000
)

// minCutBytes is the shortest part of a long diff or object that is worth showing.
const minCutBytes = 2_000

// planMarkdown prints a plan as a comment for a pull request.
func (p *Printer) planMarkdown(r *report) {
	newPart := func(bytes int) *markdownPart { return &markdownPart{p: p, bytesLeft: bytes, full: r.full} }

	deletions := newPart(deletionBytes)
	deletions.alert(r.deletions())
	deletions.reportOmitted()
	p.gap()
	p.raw("**umpire plan:** " + escapeMarkdown(strings.Join(r.summary(), " ")))
	if len(r.GetErrors()) > 0 {
		p.raw("\n**Some input could not be read, so this plan is incomplete.**")
	} else if r.GetFailed() {
		p.raw("\n**This plan fails.** The causes are at the end.")
	}

	tables := newPart(tableBytes)
	if r.byCluster {
		tables.table(r.clusterListing())
	} else {
		tables.table(r.targetListing(answerClusters, "CLUSTERS"))
	}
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
	details.section(r.changesWithNoEffect())
	details.reportOmitted()

	// Each of these has its own part, so that many warnings cannot push the errors out.
	for _, part := range []struct {
		bytes    int
		sections []section
	}{
		{warningBytes, r.warnings()}, {changeBytes, []section{r.unplannedChanges()}}, {errorBytes, r.failures()},
	} {
		m := newPart(part.bytes)
		for _, s := range part.sections {
			m.section(s)
		}
		m.reportOmitted()
	}
}

func (m *markdownPart) section(s section) {
	m.heading = "\n#### " + escapeMarkdown(s.heading) + "\n\n"
	for _, line := range s.lines {
		m.print("- " + escapeMarkdown(line))
	}
}

// alert prints a section in the red box that GitHub draws for a caution.
func (m *markdownPart) alert(s section) {
	m.heading = "> [!CAUTION]\n> **" + escapeMarkdown(s.heading) + "**\n"
	for _, line := range s.lines {
		m.print("> - " + escapeMarkdown(line))
	}
}

func (m *markdownPart) code(mark, language string, block codeBlock) {
	m.heading = fmt.Sprintf("\n%s**%s** on %s\n\n", mark, escapeMarkdown(block.item), escapeMarkdown(block.targets))
	body := block.body
	// Leave half of the room for the blocks that follow.
	if room := m.bytesLeft / 2; len(body) > room && room >= minCutBytes {
		body = body[:strings.LastIndexByte(body[:room], '\n')+1] + "… the rest does not fit in a comment; -o table shows it"
	}
	m.print(fenced(language, body))
}
