package schedule

import (
	"fmt"
	"strings"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	// maxWarningsOfCode is how many warnings of one code a reply has. One more then counts the rest.
	maxWarningsOfCode = 50
	// largeFleet is the number of workloads above which a note has one detail and not three, to keep the reply small.
	largeFleet = 1000
)

// cappedLog keeps only the first warnings of each code.
type cappedLog struct {
	notes.Log
	counts map[notes.Code]int
	// full has the codes that have too many warnings.
	full []notes.Code
}

// admit counts a warning, and reports whether the reply has room for it.
func (l *cappedLog) admit(code notes.Code) bool {
	if l.counts == nil {
		l.counts = map[notes.Code]int{}
	}
	l.counts[code]++
	if l.counts[code] == maxWarningsOfCode+1 {
		l.full = append(l.full, code)
	}
	return l.counts[code] <= maxWarningsOfCode
}

func (l *cappedLog) warnf(code notes.Code, target, format string, args ...any) {
	if l.admit(code) {
		l.Warnf(code, target, format, args...)
	}
}

// finish counts the warnings that were left out, and returns all.
func (l *cappedLog) finish() []*umpirev1.Note {
	for _, code := range l.full {
		l.Warnf(code, "", "There are %d warnings with the code %s. Only the first %d are listed.",
			l.counts[code], code, maxWarningsOfCode)
	}
	return l.Warnings
}

// details is the sentences that end a note. It keeps the first few, and counts the rest.
type details struct {
	limit, count int
	text         strings.Builder
}

func (j *job) newDetails() *details {
	if len(j.workloads) > largeFleet {
		return &details{limit: 1}
	}
	return &details{limit: 3}
}

// add counts a sentence, and writes it only if it is kept.
func (d *details) add(sentence func() string) {
	d.count++
	if d.count <= d.limit {
		d.text.WriteString(" " + sentence())
	}
}

// join returns the sentences, each after a space. The noun says what each one is about.
func (d *details) join(noun string) string {
	if d.count <= d.limit {
		return d.text.String()
	}
	return fmt.Sprintf("%s The same goes for %s.", d.text.String(), prose.Count(d.count-d.limit, "more "+noun))
}

// listNames is prose.List for a caller's names, which may be long.
func listNames(names []string) string {
	clipped := make([]string, len(names))
	for i := range min(len(names), prose.MaxListItems) {
		clipped[i] = prose.Clip(names[i])
	}
	return prose.List(clipped)
}
