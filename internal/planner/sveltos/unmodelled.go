package sveltos

import (
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
)

// warnNotModelled warns about each field that can make Sveltos do something that the plan does not show.
func (l *loader) warnNotModelled(p *profile) {
	warnIf := func(isSet bool, path fieldpath.Path, effect string) {
		if isSet {
			l.Warn(p.Notef(fleet.NotModelled, path, "%s.", effect))
		}
	}
	warnIf(p.isV1alpha1(), fieldpath.New("apiVersion"),
		"only old releases of Sveltos serve v1alpha1, and the plan follows the rules of v1beta1")
	warnIf(len(p.spec.SetRefs) > 0, specPath.Field("setRefs"),
		"sets are not modelled, so the profile may cover more clusters")
	warnIf(len(p.spec.KustomizationRefs) > 0, specPath.Field("kustomizationRefs"),
		"Kustomize is not run, so the profile may claim more objects")
	warnIf(len(p.spec.PreDeployChecks) > 0, specPath.Field("preDeployChecks"),
		"the plan assumes that these checks pass, but Sveltos waits until they do")
	for i, chart := range p.spec.HelmCharts {
		path := helmChartsPath.Index(i)
		warnIf(chart.HelmChartAction == actionUninstall, path.Field("helmChartAction"),
			"Uninstall is planned as a normal claim, but Sveltos removes the release where this claim wins")
		if chart.RepositoryURL == "" {
			l.Warn(p.Notef(noChart, path, "it names no chart. The plan shows who would own the release, "+
				"but an API server refuses the profile until it has a repositoryURL."))
		}
	}
	for i, ref := range p.spec.PolicyRefs {
		path := policyRefsPath.Index(i)
		warnIf(ref.isLocal(), path.Field("deploymentType"),
			"Local objects go to the management cluster, and are not planned")
		warnIf(ref.isExternal(), path, "Flux and URL sources are not fetched, so the profile may claim more objects")
	}
}

// warnOtherKinds names the objects of Sveltos that deploy something, or change what a profile deploys.
func (l *loader) warnOtherKinds() {
	for _, o := range manifest.OfKinds(l.Objects, promotionKind, eventTriggerKind) {
		l.Warn(o.Notef(fleet.NotModelled, nil,
			"the profiles that it makes are not planned. They may deploy more, and take items from other profiles."))
	}
	for _, o := range manifest.OfKinds(l.Objects, roleRequestKind) {
		l.Warn(o.Notef(fleet.NotModelled, nil, "the roles that it deploys are not planned."))
	}
	selectedBy := map[string]*profile{}
	for _, p := range slices.Backward(l.profiles) {
		for _, key := range p.selectorKeys() {
			selectedBy[key] = p
		}
	}
	for _, o := range manifest.OfKinds(l.Objects, classifierKind, managementClassifierKind) {
		for _, label := range o.Tree.Get("spec", "classifierLabels").All() {
			key := label.TextAt("key")
			if p := selectedBy[key]; p != nil {
				l.Warn(o.Notef(fleet.NotModelled, nil, "it sets the label %s on clusters, and %s selects by that label. "+
					"The plan uses only the labels that the clusters have now.", prose.Quote(key), p.id))
			}
		}
	}
}

func (p *profile) selectorKeys() (keys []string) {
	if p.selector == nil {
		return nil
	}
	requirements, _ := p.selector.Requirements()
	for _, requirement := range requirements {
		keys = append(keys, requirement.Key())
	}
	return keys
}
