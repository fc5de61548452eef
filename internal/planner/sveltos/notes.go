package sveltos

import (
	"fmt"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// clusterNotes collects notes about clusters, and merges those that differ only in the cluster.
type clusterNotes struct {
	order    []noteText
	clusters map[noteText][]string
}

type noteText struct {
	code    notes.Code
	message string
}

// addf takes a message that can follow "On CLUSTER, ".
func (n *clusterNotes) addf(cluster string, code notes.Code, format string, args ...any) {
	n.add(cluster, noteText{code, fmt.Sprintf(format, args...)})
}

// add needs all the notes about one cluster before those about the next.
func (n *clusterNotes) add(cluster string, text noteText) {
	if n.clusters == nil {
		n.clusters = map[noteText][]string{}
	}
	clusters := n.clusters[text]
	if clusters == nil {
		n.order = append(n.order, text)
	} else if clusters[len(clusters)-1] == cluster {
		return
	}
	n.clusters[text] = append(clusters, cluster)
}

// merged returns one note for each text. A note has a target only if it is about a single cluster.
func (n *clusterNotes) merged() []*umpirev1.Note {
	var merged []*umpirev1.Note
	for _, text := range n.order {
		clusters := n.clusters[text]
		var target string
		if len(clusters) == 1 {
			target = clusters[0]
		}
		merged = append(merged, notes.Newf(text.code, target, "On %s, %s", prose.List(clusters), text.message))
	}
	return merged
}
