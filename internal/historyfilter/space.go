package historyfilter

import (
	"strings"

	"github.com/umpire/umpire/internal/prose"
)

// Names are the filters that must match a name exactly.
type Names struct {
	Subject, SubjectPrefix, Cluster, Caller, Warning string
}

// Spaces has a sentence for each name with a space at one end, for a reader who got nothing.
// Such a name is not trimmed, because a real name may have that space.
func (n Names) Spaces() (sentences []string) {
	for _, filter := range [][2]string{
		{"subject", n.Subject}, {"subject prefix", n.SubjectPrefix}, {"cluster", n.Cluster},
		{"caller", n.Caller}, {"warning", n.Warning},
	} {
		if what, name := filter[0], filter[1]; strings.TrimSpace(name) != name {
			sentences = append(sentences,
				"The "+what+" "+prose.Quote(name)+" has a space at one end. Only a name with that space matches.")
		}
	}
	return sentences
}
