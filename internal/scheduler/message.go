package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
	"github.com/umpire/umpire/internal/split"
)

// sentence writes "Start: cause.". A cause may end in a question, or in a full stop of its own.
func sentence(start string, cause error) string {
	text := start + ": " + cause.Error()
	if strings.HasSuffix(text, "?") || strings.HasSuffix(text, ".") {
		return text
	}
	return text + "."
}

// oneLine joins notes, and cuts what is too long for a condition.
func oneLine(sentences []string) string {
	const maxBytes = 900
	line := strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
	if len(line) > maxBytes {
		return strings.ToValidUTF8(line[:maxBytes], "") + "…"
	}
	return line
}

// describeCaps returns a sentence and a space, or nothing. It comes first, because it is the cause of what follows.
func describeCaps(caps counts) string {
	if len(caps) == 0 {
		return ""
	}
	return fmt.Sprintf("New replicas did not become ready, so for now it is capped at %s. ", caps)
}

// describeAnswer returns the message of the condition for an answer of ScheduleFleet.
func describeAnswer(a policysplit.Answer, caps counts) string {
	sentences, explanation := []string{describeCaps(caps)}, a.Explanation
	if len(caps) > 0 {
		explanation = nil // it would call a cap the cluster's capacity
	}
	isShortageExplained := len(a.WaitsFor) > 0 && len(explanation) > 0 && !a.HasHiddenBounds
	for _, warning := range a.Warnings {
		if !isShortageExplained || !split.Unplaced.Is(warning) {
			sentences = append(sentences, warning.GetMessage())
		} else {
			sentences = append(sentences, fmt.Sprintf("It waits for room for %s.", prose.Count(a.Unplaced, "replica")))
		}
	}
	for _, note := range explanation {
		sentences = append(sentences, note.GetMessage())
	}
	if a.DecisionID == "" {
		return oneLine(sentences)
	}
	return oneLine(sentences) + " Decision " + a.DecisionID + "."
}

// describeUnknownNames has a sentence for each of the first few names in a placement that no cluster has.
// Each begins with a space.
func describeUnknownNames(p *karmada.Placement, clusters []*karmada.Cluster) string {
	const maxNames = 3
	names := make([]string, len(clusters))
	for i, c := range clusters {
		names[i] = c.Name
	}
	known := bounds.NewNames(names)
	unknown := slices.DeleteFunc(p.ClusterNames(), known.Has)
	var text strings.Builder
	for _, name := range unknown[:min(len(unknown), maxNames)] {
		fmt.Fprintf(&text, " No cluster is named %s.", prose.Quote(name))
		nearest := known.Nearest(name)
		if nearest != "" {
			fmt.Fprintf(&text, " The nearest name is %s.", prose.Quote(nearest))
		}
	}
	return text.String()
}
