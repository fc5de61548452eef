package sveltos

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// reference is a place where a profile names a ConfigMap or Secret whose content the plan reads.
type reference struct {
	sourceRef
	path fieldpath.Path
	// holds is what Sveltos reads from it, such as "objects".
	holds string
}

const holdsObjects = "objects"

// references lists a profile's ConfigMaps and Secrets.
func (p *profile) references() []reference {
	var refs []reference
	for i, ref := range p.spec.PolicyRefs {
		if !ref.isLocal() && !ref.isExternal() {
			refs = append(refs, reference{ref.source(), policyRefsPath.Index(i), holdsObjects})
		}
	}
	for i, chart := range p.spec.HelmCharts {
		for j, ref := range chart.ValuesFrom {
			refs = append(refs, reference{ref, helmChartsPath.Index(i).Field("valuesFrom").Index(j), "values"})
		}
	}
	for i, ref := range p.spec.PatchesFrom {
		refs = append(refs, reference{ref, patchesFromPath.Index(i), "patches"})
	}
	return refs
}

// keyOn is the object that the reference means on a cluster. The default namespace is the cluster's.
func (r sourceRef) keyOn(c *cluster) manifest.Key {
	return manifest.Key{
		Kind:      r.Kind,
		Namespace: c.resolveTemplates(cmp.Or(r.Namespace, c.Namespace)),
		Name:      c.resolveTemplates(r.Name),
	}
}

func hasTemplate(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "{{") })
}

var clusterTemplate = regexp.MustCompile(
	`\{\{\s*(?:\.Cluster([\w.]+)|index\s+\.Cluster\.metadata\.labels\s+"([^"\\]+)")\s*\}\}`)

// resolveTemplates fills in the cluster's name, namespace, kind and labels. It leaves all other templates as they are.
func (c *cluster) resolveTemplates(text string) string {
	if !hasTemplate(text) {
		return text
	}
	return clusterTemplate.ReplaceAllStringFunc(text, func(action string) string {
		match := clusterTemplate.FindStringSubmatch(action)
		switch match[1] {
		case ".metadata.name", "Name":
			return c.Name
		case ".metadata.namespace", "Namespace":
			return c.Namespace
		case ".kind":
			return c.Kind
		}
		label, isLabel := strings.CutPrefix(match[1], ".metadata.labels.")
		if !isLabel || strings.Contains(label, ".") {
			label = match[2]
		}
		return cmp.Or(c.labels[label], action)
	})
}

// readSources reads the sources of a profile on every cluster that it covers, and warns about those that are missing.
func (l *loader) readSources(p *profile) {
	clusters := l.clustersCoveredBy(p)
	for _, ref := range p.references() {
		var missing []string
		for _, c := range clusters {
			key := ref.keyOn(c)
			switch s := l.findSource(key); {
			case s == nil:
				missing = append(missing, prose.Clip(key.String()))
			case ref.holds == holdsObjects:
				l.readObjects(s)
			}
		}
		if len(missing) > 0 {
			l.Warn(ref.missingNote(p, sets.Of(missing)))
		}
	}
}

func (r reference) missingNote(p *profile, names []string) *umpirev1.Note {
	switch {
	case hasTemplate(names...):
		return p.Notef(templated, r.path,
			"the reference is a template that cannot be resolved, so its %s are not planned.", r.holds)
	case r.Optional:
		return p.Notef(missingReference, r.path, "the manifests do not have %s. "+
			"The reference is optional, so the plan assumes that it does not exist.", prose.List(names))
	}
	return p.Notef(missingReference, r.path, "the manifests do not have %s, so the %s inside are not planned. "+
		"If it does not exist, Sveltos stops there, and deploys no profile that depends on this one.",
		prose.List(names), r.holds)
}

// mayHide reports whether a source that is not in the manifests may have content, or may stop Sveltos.
func (r sourceRef) mayHide(key manifest.Key) bool {
	return !r.Optional || hasTemplate(key.Namespace, key.Name)
}
