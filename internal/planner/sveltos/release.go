package sveltos

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/yamldoc"
)

// releaseKind is the kind of a Helm release's item. It has no API group, unlike Flux's HelmRelease.
const releaseKind = "HelmRelease"

var urlCredentials = regexp.MustCompile(`://[^/]*@`)

func releaseKey(namespace, name string) manifest.Key {
	return manifest.Key{Kind: releaseKind, Namespace: namespace, Name: name}
}

func isRelease(key manifest.Key) bool { return key.Group == "" && key.Kind == releaseKind }

func (l *loader) warnChartTemplates(p *profile) {
	for i, chart := range p.spec.HelmCharts {
		switch {
		case hasTemplate(chart.ReleaseNamespace, chart.ReleaseName):
			l.Warn(p.Notef(templated, helmChartsPath.Index(i),
				"the release's name or namespace is a template, so the release is not planned."))
			p.partlyFollowed["helmCharts"] = true
		case hasTemplate(chart.Values, chart.ChartName, chart.ChartVersion, chart.RepositoryURL):
			l.Warn(p.Notef(templated, helmChartsPath.Index(i),
				"its templates are not resolved. They do not affect who owns the release."))
		}
	}
}

// releaseClaims returns the claims of a profile's helmCharts on a cluster.
func (l *loader) releaseClaims(p *profile, c *cluster, patches patchList) (claims claimList) {
	failures := make([]string, len(p.spec.HelmCharts))
	for i, chart := range p.spec.HelmCharts {
		if hasTemplate(chart.ReleaseNamespace, chart.ReleaseName) {
			claims.incomplete = true
			for _, ref := range chart.ValuesFrom {
				delete(l.Inputs, ref.keyOn(c))
			}
			continue
		}
		release := &claim{profile: p, key: releaseKey(chart.ReleaseNamespace, chart.ReleaseName), step: i}
		release.content.Object = l.renderRelease(p, i, c, patches)
		failures[i] = cmp.Or(l.checkValues(release, c), patches.failure)
		claims.all = append(claims.all, release)
	}
	for i, failure := range failures {
		if failure != "" && p.spec.ContinueOnError {
			claims.failAt(i, i, failure)
		} else if failure != "" {
			claims.failAt(i, len(failures), failure)
			break
		}
	}
	claims.removeRepeats()
	return claims
}

// checkValues warns about templates in a release's valuesFrom. It returns why Sveltos cannot use the values, or "".
func (l *loader) checkValues(release *claim, c *cluster) (failure string) {
	chart := release.profile.spec.HelmCharts[release.step]
	if !hasTemplate(chart.Values) && !areValues(chart.Values) {
		failure = helmChartsPath.Index(release.step).Field("values").String() + " is not a YAML map"
	}
	for _, ref := range chart.ValuesFrom {
		s := l.sources[ref.keyOn(c)]
		if s == nil {
			continue
		}
		failure = cmp.Or(failure, s.failure)
		for _, e := range s.entries {
			switch {
			case e.isTemplate:
				release.warnf(templated, "its values in %s have templates, which are not resolved.", s.Key)
			case !areValues(e.text):
				failure = cmp.Or(failure, fmt.Sprintf("%s in %s is not a YAML map", prose.Quote(e.name), s.Key))
			}
		}
	}
	return failure
}

func areValues(text string) bool {
	values, valid := parseYAML(text)
	return valid && (values == nil || values.IsObject())
}

// renderRelease describes all that Sveltos gives to Helm as one object, so that any change shows in a diff.
// What is secret is inside nested Secrets, whose values the planner masks.
func (l *loader) renderRelease(p *profile, index int, c *cluster, patches patchList) *jsontree.Node {
	chart := p.spec.HelmCharts[index]
	draft := jsontree.Draft{Root: jsontree.EmptyObject()}
	putIfSet(&draft, jsontree.String(releaseKind), "kind")
	putIfSet(&draft, jsontree.String(chart.ReleaseName), "metadata", "name")
	putIfSet(&draft, jsontree.String(chart.ReleaseNamespace), "metadata", "namespace")
	for name, value := range p.normalSpec.Get("helmCharts", strconv.Itoa(index)).All() {
		if !slices.Contains([]string{"releaseName", "releaseNamespace", "values", "valuesFrom"}, name) {
			putIfSet(&draft, value, "spec", name)
		}
	}
	if credentials := urlCredentials.FindString(chart.RepositoryURL); credentials != "" {
		url := urlCredentials.ReplaceAllString(chart.RepositoryURL, "://")
		secret := &source{entries: []entry{{name: "userinfo", text: credentials[len("://") : len(credentials)-1]}}}
		putIfSet(&draft, jsontree.String(url), "spec", "repositoryURL")
		putIfSet(&draft, secret.show(manifest.Key{Kind: secretKind, Name: "repositoryURL"}), "spec", "credentials")
	}
	putIfSet(&draft, entry{text: chart.Values, isTemplate: hasTemplate(chart.Values)}.show(), "spec", "values")
	putIfSet(&draft, l.showSources(chart.ValuesFrom, c), "spec", "valuesFrom")
	for _, name := range []string{"patches", "extraLabels", "extraAnnotations"} {
		putIfSet(&draft, p.normalSpec.Get(name), "spec", name)
	}
	putIfSet(&draft, patches.shown, "spec", "patchesFrom")
	return draft.Root.Snapshot()
}

// showSources lists the sources with their content, in order. It returns nil if there are none.
func (l *loader) showSources(refs []sourceRef, c *cluster) *jsontree.Node {
	var shown []*jsontree.Node
	for _, ref := range refs {
		key := ref.keyOn(c)
		if s := l.sources[key]; s != nil {
			shown = append(shown, s.show(key))
		} else if ref.mayHide(key) {
			shown = append(shown, new(source).show(key))
		}
	}
	if len(shown) == 0 {
		return nil
	}
	return listOf(shown)
}

func (s *source) show(key manifest.Key) *jsontree.Node {
	draft := jsontree.Draft{Root: jsontree.EmptyObject()}
	putIfSet(&draft, jsontree.String("v1"), "apiVersion")
	putIfSet(&draft, jsontree.String(key.Kind), "kind")
	putIfSet(&draft, jsontree.String(key.Name), "metadata", "name")
	if key.Namespace != "" {
		putIfSet(&draft, jsontree.String(key.Namespace), "metadata", "namespace")
	}
	for _, e := range s.entries {
		if key.Kind == secretKind {
			putIfSet(&draft, jsontree.String(e.text), "stringData", e.name)
		} else {
			putIfSet(&draft, e.show(), "data", e.name)
		}
	}
	return draft.Root.Snapshot()
}

// show returns the entry's YAML as data if it can, so that comments and the order of keys make no difference.
func (e entry) show() *jsontree.Node {
	if data, valid := parseYAML(e.text); valid && !e.isTemplate {
		return data
	}
	return jsontree.String(e.text)
}

// parseYAML reads the first document of a text. The node is nil if there is none.
func parseYAML(text string) (node *jsontree.Node, valid bool) {
	const maxDepth = 64
	for document := range yamldoc.Read([]byte(text)) {
		if document.Err != nil {
			return nil, false
		}
		node, err := jsontree.Parse(string(document.JSON), maxDepth)
		return node, err == nil
	}
	return nil, true
}
