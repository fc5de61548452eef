package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/split"
)

// warnAboutNames warns about names that may be misspelt. Each name gets one warning, however many workloads use it.
func (j *job) warnAboutNames() {
	j.warnAboutResourceNames()
	j.warnAboutClusterNames()
	j.warnAboutLostClusters()
	j.warnAboutSelectorKeys()
	j.warnAboutDomainLabels()
	j.warnAboutDomainNames()
}

// wrongName is a name that the request uses, but does not define.
type wrongName struct {
	name string
	// path is its first use.
	path        fieldpath.Path
	first, last *workload
	workloads   int
	// meant is the name to suggest, if it is already known.
	meant string
}

// users names the workloads that use it.
func (n *wrongName) users() string {
	name := prose.Clip(n.first.GetName())
	if n.workloads == 1 {
		return name
	}
	return name + " and " + prose.Count(n.workloads-1, "other workload")
}

// wrongNames is in the order of first use.
type wrongNames struct {
	list  []*wrongName
	named map[string]*wrongName
}

func (names *wrongNames) add(name string, w *workload, path func() fieldpath.Path) {
	n := names.named[name]
	if n == nil {
		n = &wrongName{name: name, path: path(), first: w}
		if names.named == nil {
			names.named = map[string]*wrongName{}
		}
		names.named[name] = n
		names.list = append(names.list, n)
	}
	if n.last != w {
		n.last = w
		n.workloads++
	}
}

// warnAboutEach gives each name a warning, with the nearest of the known names.
func (j *job) warnAboutEach(names wrongNames, code notes.Code, known []string, describe func(*wrongName) string) {
	if len(names.list) == 0 {
		return
	}
	candidates := bounds.NewNames(known)
	for _, n := range names.list {
		if !j.log.admit(code) {
			continue
		}
		note := notes.WithField(notes.Newf(code, n.first.GetName(), "%s", describe(n)), n.path)
		nearest := cmp.Or(n.meant, candidates.Nearest(n.name))
		if nearest != "" && !candidates.Has(n.name) {
			note.Message += fmt.Sprintf(" The nearest name is %s.", prose.Quote(nearest))
			notes.WithSuggestion(note, nearest)
		}
		j.log.Warn(note)
	}
}

func (j *job) warnAboutResourceNames() {
	listed := map[string]bool{}
	for _, c := range j.clusters {
		for _, q := range c.capacity {
			listed[q.name] = true
		}
	}
	var wrong wrongNames
	for i := range j.workloads {
		w := &j.workloads[i]
		for _, q := range w.request {
			if !listed[q.name] && q.name != capacity.Pods {
				wrong.add(q.name, w, func() fieldpath.Path { return w.path.Field("request").Key(prose.Clip(q.name)) })
			}
		}
	}
	j.warnAboutEach(wrong, codeResourceNotListed, slices.Collect(maps.Keys(listed)), func(n *wrongName) string {
		return fmt.Sprintf("No cluster lists the resource %s, which is requested by %s. "+
			"Only an unbounded cluster can hold such a replica.", prose.Quote(n.name), n.users())
	})
}

func (j *job) warnAboutClusterNames() {
	var wrong wrongNames
	for i := range j.workloads {
		w := &j.workloads[i]
		for k, name := range w.GetClusterAffinity().GetClusterNames() {
			if j.clusterIndex(name) == noCluster {
				wrong.add(name, w, func() fieldpath.Path { return w.path.Field("clusterAffinity", "clusterNames").Index(k) })
			}
		}
		for t := range w.allTargets {
			if t.cluster != noCluster {
				break // those with no cluster come first
			}
			if !t.hasOnlyCurrent() {
				wrong.add(t.fields.Name, w, func() fieldpath.Path { return t.path("name") })
			}
		}
	}
	j.warnAboutEach(wrong, bounds.ClusterNotListed, j.clusterNames(), func(n *wrongName) string {
		return fmt.Sprintf("No cluster is named %s, but that name is used by %s.", prose.Quote(n.name), n.users())
	})
}

// hasOnlyCurrent reports whether a target asks for nothing. That is normal for a cluster that is lost.
func (t *target) hasOnlyCurrent() bool {
	plain := split.NewTarget(t.fields.Name)
	plain.Current = t.fields.Current
	return t.fields == plain && t.amounts == bounds.Target{}
}

func (j *job) warnAboutDomainLabels() {
	hasNoDomain := func(t split.Target) bool { return t.Domain == "" }
	var wrong wrongNames
	for i := range j.workloads {
		w := &j.workloads[i]
		if w.GetDomainLabel() != "" && slices.ContainsFunc(j.targetsOf(w), hasNoDomain) {
			wrong.add(w.GetDomainLabel(), w, func() fieldpath.Path { return w.path.Field("domainLabel") })
		}
	}
	j.warnAboutEach(wrong, bounds.DomainLabelMissing, j.labelKeys(), func(n *wrongName) string {
		var clusters []string
		for _, t := range n.first.defaults {
			if hasNoDomain(t) {
				clusters = append(clusters, t.Name)
			}
		}
		return fmt.Sprintf("The label %s gives the domains of %s, but is missing on %s. "+
			"A cluster without it counts as a domain of its own.", prose.Quote(n.name), n.users(), listNames(clusters))
	})
}

func (j *job) warnAboutSelectorKeys() {
	keys := j.labelKeys()
	known := bounds.NewNames(keys)
	var wrong wrongNames
	for i := range j.workloads {
		w := &j.workloads[i]
		for _, key := range j.selectorKeys[w.GetClusterAffinity().GetLabelSelector()] {
			if !known.Has(key) {
				wrong.add(key, w, func() fieldpath.Path { return w.path.Field("clusterAffinity", "labelSelector") })
			}
		}
	}
	j.warnAboutEach(wrong, bounds.LabelNotListed, keys, func(n *wrongName) string {
		return fmt.Sprintf("No cluster has the label %s, which is in the labelSelector of %s.",
			prose.Quote(n.name), n.users())
	})
}

// warnAboutDomainNames warns about the domains that would be invalid without a domainLabel.
func (j *job) warnAboutDomainNames() {
	var wrong wrongNames
	for i := range j.workloads {
		w := &j.workloads[i]
		if w.GetDomainLabel() == "" || len(w.balanced.Domains) == 0 {
			continue
		}
		known := bounds.NewNames(w.knownDomains())
		for k, d := range w.balanced.Domains {
			if known.Has(d.Name) {
				continue
			}
			wrong.add(d.Name, w, func() fieldpath.Path { return w.path.Field("balanced", "domains").Index(k).Field("name") })
			n := wrong.named[d.Name]
			if n.workloads == 1 && len(wrong.list) <= maxWarningsOfCode {
				n.meant = known.Nearest(d.Name)
			}
		}
	}
	j.warnAboutEach(wrong, bounds.DomainNotListed, nil, func(n *wrongName) string {
		return fmt.Sprintf("No cluster is in the domain %s, which is listed by %s.", prose.Quote(n.name), n.users())
	})
}

func (j *job) clusterNames() []string { return slices.Collect(maps.Keys(j.clusterNamed)) }

func (j *job) labelKeys() []string {
	var keys []string
	for _, c := range j.clusters {
		keys = slices.AppendSeq(keys, maps.Keys(c.GetLabels()))
	}
	return keys
}
