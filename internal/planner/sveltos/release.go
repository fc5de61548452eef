package sveltos

import (
	"crypto/sha256"
	"fmt"
	"regexp"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
)

// releaseKind is the kind of a Helm release's item. It has no API group, unlike Flux's HelmRelease.
const releaseKind = "HelmRelease"

var urlCredentials = regexp.MustCompile(`://[^/]*@`)

func releaseKey(namespace, name string) manifest.Key {
	return manifest.Key{Kind: releaseKind, Namespace: namespace, Name: name}
}

func isRelease(key manifest.Key) bool { return key.Group == "" && key.Kind == releaseKind }

// releaseClaims returns the claims of a profile's helmCharts. They are the same on every cluster.
func (l *loader) releaseClaims(p *profile) (claims claimList) {
	for i, chart := range p.spec.HelmCharts {
		if hasTemplate(chart.ReleaseNamespace, chart.ReleaseName) {
			l.Warn(p.Notef(templated, helmChartsPath.Index(i),
				"the release's name or namespace is a template, so the release is not planned."))
			claims.incomplete = true
			continue
		}
		if hasTemplate(chart.Values, chart.ChartName, chart.ChartVersion, chart.RepositoryURL) {
			l.Warn(p.Notef(templated, helmChartsPath.Index(i),
				"its templates are not resolved. They do not affect who owns the release."))
		}
		claims.all = append(claims.all, &claim{
			profile: p,
			key:     releaseKey(chart.ReleaseNamespace, chart.ReleaseName),
			content: fleet.Content{Object: chart.render()},
		})
	}
	claims.all = p.recordClaims(claims.all)
	return claims
}

// render describes a release as an object, so that a change shows in a diff.
// It leaves out what may be secret: the URL has no credentials, and the values are only a digest.
func (h helmChart) render() *jsontree.Node {
	draft := jsontree.Draft{Root: jsontree.EmptyObject()}
	put := func(value string, path ...string) {
		if value != "" {
			draft.Put(path, jsontree.String(value))
		}
	}
	put(releaseKind, "kind")
	put(h.ReleaseName, "metadata", "name")
	put(h.ReleaseNamespace, "metadata", "namespace")
	put(h.ChartName, "spec", "chartName")
	put(h.ChartVersion, "spec", "chartVersion")
	put(urlCredentials.ReplaceAllString(h.RepositoryURL, "://"), "spec", "repositoryURL")
	if h.HelmChartAction == actionUninstall {
		put(h.HelmChartAction, "spec", "helmChartAction")
	}
	if h.Values != "" {
		digest := sha256.Sum256([]byte(h.Values))
		put(fmt.Sprintf("sha256:%x", digest[:6]), "spec", "valuesDigest")
	}
	return draft.Root.Snapshot()
}
