package schedule

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

const (
	// maxLostNames is how many names of lost clusters are compared with every cluster's name.
	maxLostNames = 1000
	mebibyte     = 1 << 20
)

// warnAboutLostClusters warns where a cluster that seems lost is more likely a misspelt one.
func (j *job) warnAboutLostClusters() {
	clusters := bounds.NewNames(j.clusterNames())
	typosOf := map[string][]string{}
	var wrong wrongNames
	for i := range j.workloads {
		w := &j.workloads[i]
		for t := range w.allTargets {
			if t.cluster != noCluster {
				break // those with no cluster come first
			}
			if !t.hasOnlyCurrent() || t.fields.Current == 0 {
				continue
			}
			name := t.fields.Name
			_, isCompared := typosOf[name]
			if !isCompared && len(typosOf) < maxLostNames {
				typosOf[name] = clusters.TyposOf(name)
			}
			at := slices.IndexFunc(typosOf[name], func(meant string) bool { return !w.runsOn(j.clusterIndex(meant)) })
			if at >= 0 {
				wrong.add(name, w, func() fieldpath.Path { return t.path("name") })
				wrong.named[name].meant = typosOf[name][at]
			}
		}
	}
	j.warnAboutEach(wrong, bounds.ClusterNotListed, nil, func(n *wrongName) string {
		return fmt.Sprintf("No cluster is named %s, so the replicas of %s there count as lost.",
			prose.Quote(n.name), n.users())
	})
}

// runsOn reports whether the workload has current replicas on a cluster.
func (w *workload) runsOn(cluster int) bool {
	for _, targets := range [][]*target{w.own, w.set} {
		at, found := slices.BinarySearchFunc(targets, cluster, func(t *target, c int) int { return t.cluster - c })
		if found {
			return targets[at].fields.Current > 0
		}
	}
	return false
}

// warnAboutBytes warns about amounts such as a memory of 512m, which is about half a byte.
func (j *job) warnAboutBytes() {
	for _, c := range j.clusters {
		j.warnIfFractional(c.GetName(), c.capacity, c.GetCapacity(), clustersPath.Index(c.index).Field("capacity"))
	}
	for i := range j.workloads {
		w := &j.workloads[i]
		j.warnIfFractional(w.GetName(), w.request, w.GetRequest(), w.path.Field("request"))
	}
}

func (j *job) warnIfFractional(
	owner string, amounts []namedQuantity, sources map[string]*structpb.Value, path fieldpath.Path,
) {
	for _, q := range amounts {
		if !countsBytes(q.name) || q.isZero() {
			continue
		}
		text, _ := quantityText(sources[q.name]) // the request is valid
		digits, isMilli := strings.CutSuffix(text, "m")
		cause, suggestion := "which is not a whole number of bytes. Use a unit such as Mi", ""
		switch {
		case isMilli && q.whole < mebibyte:
			cause, suggestion = "but m means thousandths of a byte", digits+"Mi"
		case q.billionths == 0:
			continue
		case q.whole >= mebibyte:
			cause, suggestion = "which is not a whole number of bytes", fmt.Sprint((q.whole+mebibyte/2)/mebibyte, "Mi")
		}
		if !j.log.admit(codeFractionalBytes) {
			continue
		}
		note := notes.Newf(codeFractionalBytes, owner, "The %s of %s is %s, %s.",
			prose.Clip(q.name), prose.Clip(owner), prose.Clip(text), cause)
		if suggestion != "" {
			note.Message += fmt.Sprintf(" You may mean %s.", prose.Clip(suggestion))
		}
		j.log.Warn(notes.WithSuggestion(notes.WithField(note, path.Key(prose.Clip(q.name))), suggestion))
	}
}

func countsBytes(resource string) bool {
	return resource == "memory" || resource == "storage" || resource == "ephemeral-storage" ||
		strings.HasPrefix(resource, "hugepages-")
}
