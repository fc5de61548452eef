package placement

import (
	"errors"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var (
	specPath          = fieldpath.New("spec")
	placementsPath    = specPath.Field("placements")
	overridesPath     = specPath.Field("overrides")
	setPlacementsPath = fieldpath.New("setPlacements")
	setOverridesPath  = fieldpath.New("setOverrides")
	leadersPath       = fieldpath.New("follow", "leaders")
)

// input is the JSON in a request, validated and parsed.
type input struct {
	template *jsontree.Node // nil if the request has none
	patches  map[*umpirev1.ClusterPatches][]patch
}

type reader struct {
	input
	limits Limits
	// rendersStruct says that values will be rendered into a protobuf Struct.
	rendersStruct bool
	bad           refusal.Fields
	limitErr      error
}

// read validates the whole request.
func read(req *umpirev1.MergePlacementRequest, limits Limits) (input, error) {
	spec := req.GetSpec()
	r := reader{limits: limits, rendersStruct: req.GetRender() && spec.GetTemplate() != nil}
	r.patches = map[*umpirev1.ClusterPatches][]patch{}
	r.readTemplate(spec, req.GetRender())
	r.readStored(spec)
	r.readUpdates(req)
	if r.limitErr != nil {
		return input{}, r.limitErr
	}
	return r.input, r.bad.Err()
}

func (r *reader) readTemplate(spec *umpirev1.FederatedSpec, required bool) {
	var value *structpb.Value
	if spec.GetTemplate() != nil {
		value = structpb.NewStructValue(spec.Template)
	} else if spec.GetTemplateJson() == "" && required {
		r.bad.Missing(specPath.Field("template"), " to render; give it or templateJson")
	}
	pathOf := func(field string) fieldpath.Path { return specPath.Field(field) }
	r.template = r.readValueOrJSON(value, spec.GetTemplateJson(), "template", pathOf)
	if r.template != nil && !r.template.IsObject() {
		r.bad.Addf(pathOf("templateJson"), "must be a JSON object")
	}
}

func (r *reader) readStored(spec *umpirev1.FederatedSpec) {
	placements := spec.GetPlacements()
	refusal.UniqueNames(&r.bad, placementsPath, "controller", placements, (*umpirev1.ControllerPlacement).GetController)
	for i, p := range placements {
		for j, ref := range p.GetPlacement() {
			if ref.GetCluster() == "" {
				r.bad.Missing(placementsPath.Index(i).Field("placement").Index(j).Field("cluster"), "")
			}
		}
	}
	overrides := spec.GetOverrides()
	refusal.UniqueNames(&r.bad, overridesPath, "controller", overrides, (*umpirev1.ControllerOverrides).GetController)
	for i, o := range overrides {
		r.readOverrides(overridesPath.Index(i).Field("clusters"), o.GetClusters(), false)
	}
}

func (r *reader) readUpdates(req *umpirev1.MergePlacementRequest) {
	for i, set := range req.GetSetPlacements() {
		if set.GetController() == "" {
			r.bad.Missing(setPlacementsPath.Index(i).Field("controller"), "")
		}
		r.checkClusterNames(setPlacementsPath, i, set.GetClusters())
	}
	for i, set := range req.GetSetOverrides() {
		if set.GetController() == "" {
			r.bad.Missing(setOverridesPath.Index(i).Field("controller"), "")
		}
		r.readOverrides(setOverridesPath.Index(i).Field("clusters"), set.GetClusters(), true)
	}
	if follow := req.GetFollow(); follow != nil && follow.Controller == "" {
		r.bad.Missing(fieldpath.New("follow", "controller"), "")
	}
	for i, leader := range req.GetFollow().GetLeaders() {
		r.checkClusterNames(leadersPath, i, leader.GetClusters())
	}
}

// checkClusterNames validates the field clusters of one element of a list.
func (r *reader) checkClusterNames(list fieldpath.Path, index int, names []string) {
	for i, name := range names {
		if name == "" {
			r.bad.Addf(list.Index(index).Field("clusters").Index(i), "must name a cluster")
		}
	}
}

// readOverrides parses one controller's patches. A malformed patch in an update refuses the request.
// One that is already stored fails only its cluster, so that it cannot block the other controllers.
func (r *reader) readOverrides(list fieldpath.Path, clusters []*umpirev1.ClusterPatches, isUpdate bool) {
	refusal.UniqueNames(&r.bad, list, "cluster", clusters, (*umpirev1.ClusterPatches).GetCluster)
	for i, cluster := range clusters {
		patches := make([]patch, len(cluster.GetPatches()))
		for j, source := range cluster.GetPatches() {
			patches[j] = r.readPatch(source, func(field string) fieldpath.Path {
				return list.Index(i).Field("patches").Index(j).Field(field)
			})
			if bad := patches[j].malformed; bad != nil && isUpdate {
				r.bad.Add(*bad)
			}
		}
		r.patches[cluster] = patches
	}
}

func (r *reader) readPatch(source *umpirev1.Patch, pathOf pathFunc) patch {
	p := patch{value: r.readValueOrJSON(source.GetValue(), source.GetValueJson(), "value", pathOf)}
	if r.rendersStruct && p.value != nil {
		if _, err := p.value.Value(); err != nil {
			r.bad.Addf(pathOf("valueJson"), "holds %v; send the template as templateJson", err)
		}
	}
	p.malformed = p.parse(source, pathOf)
	if max(len(p.path), len(p.from)) > r.limits.Depth {
		r.limitErr = tooDeep(pathOf("path").String()+" "+prose.Quote(p.pathText), r.limits)
	}
	return p
}

// readValueOrJSON parses a field that can be a protobuf Value, or JSON text in the field whose name ends in Json.
// It returns nil if neither is set, or if the field is bad.
func (r *reader) readValueOrJSON(value *structpb.Value, text, field string, pathOf pathFunc) *jsontree.Node {
	var node *jsontree.Node
	var err error
	switch {
	case value != nil && text != "":
		r.bad.Addf(pathOf(field+"Json"), "cannot be given together with %s", field)
	case value != nil:
		node, err = jsontree.FromValue(value, r.limits.Depth)
	case text != "":
		field += "Json"
		node, err = jsontree.Parse(text, r.limits.Depth)
	}
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		r.limitErr = tooDeep(pathOf(field).String(), r.limits)
	case errors.Is(err, jsontree.ErrRounded):
		r.bad.Addf(pathOf(field), "holds %v; send it as %sJson", err, field)
	case err != nil:
		r.bad.Addf(pathOf(field), "%v", err)
	}
	return node
}

func tooDeep(what string, limits Limits) error {
	return refusal.Limit("max-depth", int64(limits.Depth), "%s is nested too deeply", what)
}
