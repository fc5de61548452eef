package sveltos

import (
	"cmp"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// validate returns the first reason for Sveltos to refuse the profile, or nil.
func (p *profile) validate() *umpirev1.Note {
	if p.spec.Tier < 1 {
		return p.Invalidf(specPath.Field("tier"), "must be at least 1, not %d.", p.spec.Tier)
	}
	err := cmp.Or(
		p.checkOneOf(specPath.Field("syncMode"), p.spec.SyncMode,
			syncOneTime, "Continuous", "ContinuousWithDriftDetection", syncDryRun),
		p.checkOneOf(specPath.Field("stopMatchingBehavior"), p.spec.StopMatchingBehavior,
			"WithdrawPolicies", leavePolicies),
	)
	for i, chart := range p.spec.HelmCharts {
		path := helmChartsPath.Index(i)
		err = cmp.Or(err,
			p.require(path.Field("releaseName"), chart.ReleaseName),
			p.require(path.Field("releaseNamespace"), chart.ReleaseNamespace),
			p.checkOneOf(path.Field("helmChartAction"), chart.HelmChartAction, "Install", actionUninstall),
		)
	}
	for i, ref := range p.spec.PolicyRefs {
		path := policyRefsPath.Index(i)
		if !manifest.IsSet(ref.RemoteURL) {
			err = cmp.Or(err, p.require(path.Field("kind"), ref.Kind), p.require(path.Field("name"), ref.Name))
		}
		err = cmp.Or(err,
			p.checkOneOf(path.Field("kind"), ref.Kind, configMapKind, secretKind, "GitRepository", "OCIRepository", "Bucket"),
			p.checkOneOf(path.Field("deploymentType"), ref.DeploymentType, deployLocal, "Remote"),
		)
	}
	return err
}

func (p *profile) require(path fieldpath.Path, value string) *umpirev1.Note {
	if value != "" {
		return nil
	}
	return p.Invalidf(path, "is required.")
}

// checkOneOf returns an error unless the value is empty or allowed.
func (p *profile) checkOneOf(path fieldpath.Path, value string, allowed ...string) *umpirev1.Note {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	hint, suggestion := prose.Suggest(value, allowed)
	err := p.Invalidf(path, "%s is not allowed; %s", prose.Quote(value), hint)
	return notes.WithSuggestion(err, suggestion)
}

// warnNotModelled warns about each field that can make Sveltos do something that the plan does not show.
func (l *loader) warnNotModelled(p *profile) {
	warnIf := func(isSet bool, path fieldpath.Path, effect string) {
		if isSet {
			l.Warn(p.Notef(fleet.NotModelled, path, "%s.", effect))
		}
	}
	warnIf(len(p.spec.SetRefs) > 0, specPath.Field("setRefs"),
		"sets are not modelled, so the profile may cover more clusters")
	warnIf(manifest.IsSet(p.spec.KustomizationRefs), specPath.Field("kustomizationRefs"),
		"Kustomize is not run, so the profile may claim more objects")
	const notApplied = "is not applied to the objects that the plan shows"
	warnIf(manifest.IsSet(p.spec.Patches), specPath.Field("patches"), notApplied)
	warnIf(manifest.IsSet(p.spec.PatchesFrom), specPath.Field("patchesFrom"), notApplied)
	warnIf(manifest.IsSet(p.spec.ExtraLabels), specPath.Field("extraLabels"), notApplied)
	warnIf(manifest.IsSet(p.spec.ExtraAnnotations), specPath.Field("extraAnnotations"), notApplied)
	warnIf(p.spec.SyncMode == syncOneTime, specPath.Field("syncMode"),
		"OneTime is planned as Continuous, but Sveltos does not update a cluster after the first deployment")
	for i, chart := range p.spec.HelmCharts {
		warnIf(chart.HelmChartAction == actionUninstall, helmChartsPath.Index(i).Field("helmChartAction"),
			"Uninstall is planned as a normal claim, but Sveltos removes the release where this claim wins")
	}
	for i, ref := range p.spec.PolicyRefs {
		path := policyRefsPath.Index(i)
		warnIf(manifest.IsSet(ref.Tier), path.Field("tier"),
			"is not modelled, so the objects are claimed at the profile's tier")
		warnIf(ref.isLocal(), path.Field("deploymentType"),
			"Local objects go to the management cluster, and are not planned")
		warnIf(ref.isExternal(), path, "Flux and URL sources are not fetched, so the profile may claim more objects")
	}
}
