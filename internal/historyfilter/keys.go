package historyfilter

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
)

const (
	// MaxTextBytes is the longest text that a key or a filter can have.
	MaxTextBytes = 1024
	// maxClusters limits the names that one refused request can add to a store's index.
	maxClusters = 20_000
)

// Keys is the part of a record that a Filter looks at.
type Keys struct {
	Time                           time.Time
	Subject, Kind, Caller, Outcome string
	Clusters, Warnings             []string
}

// CleanText makes a caller's text fit every store: valid UTF-8 of at most MaxTextBytes, with no NUL.
func CleanText(text string) string {
	if len(text) <= MaxTextBytes && !strings.Contains(text, "\x00") && utf8.ValidString(text) {
		return text
	}
	text = text[:min(len(text), MaxTextBytes)]
	text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	text = strings.ToValidUTF8(text, "\uFFFD")
	// The replacements may have made it too long again.
	text = strings.ToValidUTF8(text[:min(len(text), MaxTextBytes)], "")
	return strings.Clone(text) // so that the long text can be freed
}

// Clusters lists the clusters by which the record of a call is found: those of its messages, and some others.
// Either message may be nil.
func Clusters(kind *decision.Recorded, request, reply proto.Message, others ...string) []string {
	clusters := append(kind.Clusters(request, reply), others...)
	if len(clusters) > maxClusters {
		clusters = slices.Clone(clusters[:maxClusters])
	}
	for i, name := range clusters {
		clusters[i] = CleanText(name)
	}
	return clusters
}
