package sveltos

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/sets"
)

// bid is all that a profile claims on a cluster. Clusters that get the same share one.
type bid struct {
	*profile
	charts, objects claims
}

// claims is a profile's charts, or its objects, in the order that it deploys them.
type claims struct {
	list []*claim
	// partial says that there may be more, which the manifests do not show.
	partial bool
}

// claim is a profile's version of a release or an object.
type claim struct {
	*profile
	key        manifest.Key
	apiVersion string
	content    fleet.Content
}

func releaseKey(namespace, name string) manifest.Key {
	return manifest.Key{Kind: "HelmRelease", Namespace: namespace, Name: name}
}

func isRelease(key manifest.Key) bool { return key == releaseKey(key.Namespace, key.Name) }

func templated(texts ...string) bool {
	return slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(s, "{{") })
}

// settle leaves one claim for each key: the last, in the place of the first.
func (c *claims) settle(p *profile) {
	place := make(map[manifest.Key]int, len(c.list))
	kept := c.list[:0]
	for _, claim := range c.list {
		if at, seen := place[claim.key]; seen {
			kept[at] = claim
			continue
		}
		place[claim.key], kept, p.wants = len(kept), append(kept, claim), append(p.wants, claim.key)
	}
	c.list = kept
}

// bid enters a profile's claims on each cluster that it covers.
func (l *loader) bid(p *profile) {
	charts := l.charts(p)
	refs := slices.Clone(p.spec.PolicyRefs)
	for i := range refs {
		refs[i].Namespace = l.confine(p, refField(i, "namespace"), refs[i].Namespace)
	}
	shared := map[string]*bid{}
	missing := make([][]string, len(refs))
	keys := make([]manifest.Key, len(refs))
	for _, c := range l.clusters {
		if _, covered := p.covers[c]; !covered {
			continue
		}
		var signature strings.Builder
		for i, ref := range refs {
			keys[i] = manifest.Key{Kind: ref.Kind, Namespace: c.fill(cmp.Or(ref.Namespace, c.Namespace)), Name: c.fill(ref.Name)}
			signature.WriteString(keys[i].Namespace + "\x00" + keys[i].Name + "\x00")
		}
		b := shared[signature.String()]
		if b == nil {
			b = &bid{profile: p, charts: charts, objects: l.objects(p, keys, missing)}
			shared[signature.String()] = b
		}
		c.bids = append(c.bids, b)
	}
	for i, names := range missing {
		switch list := prose.List(sets.Of(names)); {
		case len(names) == 0:
		case templated(names...):
			l.fleet.Warn(p.Notef("TEMPLATED", fieldpath.Parse(refField(i, "")), "the reference is a template that cannot be resolved, so its objects are not planned."))
		case refs[i].Optional:
			l.fleet.Warn(p.Notef("MISSING_REFERENCE", fieldpath.Parse(refField(i, "")), "the manifests lack %s, which is optional and taken not to exist.", list))
		default:
			l.fleet.Warn(p.Notef("MISSING_REFERENCE", fieldpath.Parse(refField(i, "")), "the manifests lack %s, so the objects inside are not planned.", list))
		}
	}
}

var clusterField = regexp.MustCompile(`\{\{\s*\.Cluster\.(metadata\.name|metadata\.namespace|kind)\s*\}\}`)

// fill resolves the templates that only ask for the cluster's name, namespace or kind.
func (c *cluster) fill(text string) string {
	if !templated(text) {
		return text
	}
	return clusterField.ReplaceAllStringFunc(text, func(action string) string {
		switch clusterField.FindStringSubmatch(action)[1] {
		case "metadata.name":
			return c.Name
		case "metadata.namespace":
			return c.Namespace
		}
		return c.Kind
	})
}

// objects claims what is in the sources that a profile's policyRefs resolve to, and adds to missing those not given.
func (l *loader) objects(p *profile, keys []manifest.Key, missing [][]string) (c claims) {
	c.partial = manifest.IsSet(p.spec.KustomizationRefs)
	for i, ref := range p.spec.PolicyRefs {
		if ref.DeploymentType == "Local" {
			continue
		}
		if ref.fetched() {
			c.partial = true
			continue
		}
		s := l.source(keys[i])
		if s == nil {
			missing[i], c.partial = append(missing[i], prose.Clip(keys[i].String())), c.partial || templated(keys[i].Namespace, keys[i].Name)
			continue
		}
		c.partial = c.partial || s.partial
		for _, o := range s.objects {
			c.list = append(c.list, &claim{p, o.Key, o.APIVersion, fleet.Content{Object: o.Tree, FromSecret: keys[i].Kind == "Secret"}})
		}
	}
	c.settle(p)
	return c
}

func (l *loader) charts(p *profile) (c claims) {
	for i, chart := range p.spec.HelmCharts {
		if templated(chart.ReleaseNamespace, chart.ReleaseName) {
			l.fleet.Warn(p.Notef("TEMPLATED", fieldpath.Parse(chartField(i, "")), "the release's name or namespace is a template, so the release is not planned."))
			c.partial = true
			continue
		}
		if templated(chart.Values, chart.ChartName, chart.ChartVersion, chart.RepositoryURL) {
			l.fleet.Warn(p.Notef("TEMPLATED", fieldpath.Parse(chartField(i, "")), "its templates are not resolved; they do not affect who owns the release."))
		}
		c.list = append(c.list, &claim{profile: p, key: releaseKey(chart.ReleaseNamespace, chart.ReleaseName), content: fleet.Content{Object: chart.outline()}})
	}
	c.settle(p)
	return c
}

// outline is enough of a release for a change to show in a diff. Values may be secret, so it has only their digest.
func (h helmChart) outline() *jsontree.Node {
	empty, _ := jsontree.Parse("{}", 1) // it is valid
	draft := jsontree.Draft{Root: empty}
	put := func(value string, path ...string) {
		if value != "" {
			draft.Put(path, jsontree.String(value))
		}
	}
	put("HelmRelease", "kind")
	put(h.ReleaseName, "metadata", "name")
	put(h.ReleaseNamespace, "metadata", "namespace")
	put(h.ChartName, "spec", "chartName")
	put(h.ChartVersion, "spec", "chartVersion")
	put(credentials.ReplaceAllString(h.RepositoryURL, "://"), "spec", "repositoryURL")
	if h.HelmChartAction == "Uninstall" {
		put(h.HelmChartAction, "spec", "helmChartAction")
	}
	if h.Values != "" {
		digest := sha256.Sum256([]byte(h.Values))
		put(fmt.Sprintf("sha256:%x", digest[:6]), "spec", "valuesDigest")
	}
	return draft.Root.Snapshot()
}

var credentials = regexp.MustCompile(`://[^/]*@`)
