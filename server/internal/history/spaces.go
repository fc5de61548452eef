package history

import (
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
)

// spaceWarnings explains a reply that found nothing, if a filter has a space at one end.
func spaceWarnings(filter state.Filter, found int) []*umpirev1.Note {
	if found > 0 {
		return nil
	}
	var log notes.Log
	names := historyfilter.Names{Subject: filter.Subject, SubjectPrefix: filter.SubjectPrefix, Cluster: filter.Cluster}
	for _, sentence := range names.Spaces() {
		log.Warnf(filterHasSpace, "", "%s", sentence)
	}
	return log.Warnings
}
