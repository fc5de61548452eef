package kruise

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/placement"
)

// defaultRenderBytes is the default of placement.Limits.
const defaultRenderBytes = 64 << 20

// checkSubsetWorkloads finds the subsets that fail only after OpenKruise has accepted the UnitedDeployment.
func (u *unit) checkSubsetWorkloads(limits placement.Limits) *umpirev1.Note {
	if u.workload == nil {
		return nil
	}
	subsets := u.spec.Topology.Subsets
	limit := cmp.Or(limits.RenderBytes, defaultRenderBytes)
	if len(subsets)*u.object.Tree.Get("spec", "template").Size() > limit {
		return u.object.Notef(refusal.ReasonLimit, nil,
			"it cannot be rendered within the limit --max-render-bytes, which is %d.", limit)
	}
	u.subsetErrors = map[string]*umpirev1.Note{}
	templateErr := u.checkPods(u.workload.pods, u.workload.path.Child("spec", "template"))
	for i, sub := range subsets {
		if sub.Patch != nil {
			patch := u.object.Tree.Get("spec", "topology", "subsets", strconv.Itoa(i), "patch")
			u.subsetErrors[sub.Name] = u.checkPatch(sub, patch)
		} else if templateErr != nil {
			u.subsetErrors[sub.Name] = u.subsetError(fieldpath.Parse(templateErr.Field), causeOf(templateErr))
		}
	}
	return nil
}

func (u *unit) subsetError(path fieldpath.Path, cause string) *umpirev1.Note {
	return u.object.Notef(subsetFails, path, "%s. OpenKruise accepts this, but cannot run it in the subset.", cause)
}

// checkPods returns the first reason why a workload with these pods cannot run, or nil.
func (u *unit) checkPods(pods *corev1.PodTemplateSpec, path *field.Path) *field.Error {
	w := u.workload
	if !w.hasPods() {
		return nil // admitTemplate has warned
	}
	if len(u.spec.Selector.MatchLabels) == 0 {
		return field.Forbidden(selectorField, "needs matchLabels, to which OpenKruise adds the subset's name")
	}
	errs := slices.Concat(
		checkMetadata(w.path.Child("metadata"), w.metadata),
		checkPodMetadata(path.Child("metadata"), pods, u.spec.Selector),
		checkPodsKeepRunning(path.Child("spec"), &pods.Spec),
		checkContainers(path.Child("spec"), &pods.Spec, w.claims),
	)
	if len(errs) == 0 {
		return nil
	}
	return errs[0]
}

// checkPatch warns of the patch's unknown fields, and returns an error if the patched workload cannot run.
func (u *unit) checkPatch(sub subset, patch *jsontree.Node) *umpirev1.Note {
	path := sub.path.Field("patch")
	for _, warning := range u.object.UnknownFieldsIn(patch, path, &corev1.PodTemplateSpec{}) {
		if isDirective := strings.Contains(warning.GetField(), "$"); !isDirective {
			u.loadLog.Warn(warning)
		}
	}
	if err := u.object.DecodeAPIType(patch, path, &corev1.PodTemplateSpec{}); err != nil {
		return err
	}
	pods, err := u.podsOf(sub)
	if err != nil {
		return u.subsetError(path, "it cannot be applied: "+prose.Clip(err.Error()))
	}
	if pods.Labels[subsetLabel] != sub.Name {
		return u.subsetError(path, "it changes the label "+subsetLabel+", which the workload's selector needs")
	}
	if bad := u.checkPods(pods, field.NewPath("template")); bad != nil {
		return u.subsetError(path, "with this patch, "+bad.Field+": "+causeOf(bad))
	}
	return nil
}
