package placement

import (
	"errors"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// input is the request's JSON, checked and parsed.
type input struct {
	template *jsontree.Node // nil if the request has none
	patches  map[*umpirev1.ClusterPatches][]patch
}

type reader struct {
	input
	bad    refusal.Fields
	limits Limits
	// structForm says that values will be rendered into a protobuf Struct.
	structForm bool
	overLimit  error
}

// read validates the whole request.
func read(req *umpirev1.MergePlacementRequest, limits Limits) (input, error) {
	spec := req.GetSpec()
	r := reader{limits: limits, structForm: req.GetRender() && spec.GetTemplate() != nil}
	r.patches = map[*umpirev1.ClusterPatches][]patch{}
	r.readTemplate(spec, req.GetRender())

	refusal.UniqueNames(&r.bad, fieldpath.New("spec", "placements"), "controller", spec.GetPlacements(), (*umpirev1.ControllerPlacement).GetController)
	for i, p := range spec.GetPlacements() {
		for j, ref := range p.GetPlacement() {
			if ref.GetCluster() == "" {
				r.bad.Addf(fieldpath.Parse(legacy.At("spec.placements", i, legacy.At("placement", j, "cluster"))), "is required")
			}
		}
	}
	refusal.UniqueNames(&r.bad, fieldpath.New("spec", "overrides"), "controller", spec.GetOverrides(), (*umpirev1.ControllerOverrides).GetController)
	for i, o := range spec.GetOverrides() {
		r.readOverrides(legacy.At("spec.overrides", i, "clusters"), o, false)
	}
	for i, set := range req.GetSetPlacements() {
		if set.GetController() == "" {
			r.bad.Addf(fieldpath.Parse(legacy.At("setPlacements", i, "controller")), "is required")
		}
		r.readNames("setPlacements", i, set.GetClusters())
	}
	for i, set := range req.GetSetOverrides() {
		if set.GetController() == "" {
			r.bad.Addf(fieldpath.Parse(legacy.At("setOverrides", i, "controller")), "is required")
		}
		r.readOverrides(legacy.At("setOverrides", i, "clusters"), set, true)
	}
	if follow := req.GetFollow(); follow != nil && follow.GetController() == "" {
		r.bad.Addf(fieldpath.New("follow", "controller"), "is required")
	}
	for i, leader := range req.GetFollow().GetLeaders() {
		r.readNames("follow.leaders", i, leader.GetClusters())
	}
	if r.overLimit != nil {
		return input{}, r.overLimit
	}
	return r.input, r.bad.Err()
}

func (r *reader) readNames(list string, i int, clusters []string) {
	for j, name := range clusters {
		if name == "" {
			r.bad.Addf(fieldpath.Parse(legacy.At(list, i, legacy.At("clusters", j, ""))), "must name a cluster")
		}
	}
}

func (r *reader) readTemplate(spec *umpirev1.FederatedSpec, required bool) {
	var value *structpb.Value
	if spec.GetTemplate() != nil {
		value = structpb.NewStructValue(spec.GetTemplate())
	} else if spec.GetTemplateJson() == "" && required {
		r.bad.Addf(fieldpath.New("spec", "template"), "is required to render; give it or templateJson")
	}
	r.template = r.readTwins(value, spec.GetTemplateJson(), "template", func(field string) string { return "spec." + field })
	if r.template != nil && !r.template.IsObject() {
		r.bad.Addf(fieldpath.New("spec", "templateJson"), "must be a JSON object")
	}
}

// readTwins parses whichever of a Value field and its JSON-text twin is set.
func (r *reader) readTwins(value *structpb.Value, text, field string, at func(field string) string) *jsontree.Node {
	var node *jsontree.Node
	var err error
	switch {
	case value != nil && text != "":
		r.bad.Addf(fieldpath.Parse(at(field+"Json")), "cannot be given together with %s", field)
	case value != nil:
		node, err = jsontree.FromValue(value, r.limits.Depth)
	case text != "":
		field += "Json"
		node, err = jsontree.Parse(text, r.limits.Depth)
	}
	switch {
	case errors.Is(err, jsontree.ErrTooDeep):
		r.overLimit = tooDeep(at(field), r.limits)
	case errors.Is(err, jsontree.ErrRounded):
		r.bad.Addf(fieldpath.Parse(at(field)), "holds %v; send it as %sJson", err, field)
	case err != nil:
		r.bad.Addf(fieldpath.Parse(at(field)), "%v", err)
	}
	return node
}

func tooDeep(what string, limits Limits) error {
	return refusal.Limit("max-depth", int64(limits.Depth), "%s is nested too deeply", what)
}

// readOverrides parses one controller's patches. A malformed patch that is about
// to be stored refuses the request. One that is stored already fails only its
// cluster, so that it cannot block the other controllers.
func (r *reader) readOverrides(list string, o *umpirev1.ControllerOverrides, storing bool) {
	refusal.UniqueNames(&r.bad, fieldpath.Parse(list), "cluster", o.GetClusters(), (*umpirev1.ClusterPatches).GetCluster)
	for i, cluster := range o.GetClusters() {
		patches := make([]patch, len(cluster.GetPatches()))
		for j, source := range cluster.GetPatches() {
			at := func(field string) string { return legacy.At(list, i, legacy.At("patches", j, field)) }
			value := r.readTwins(source.GetValue(), source.GetValueJson(), "value", at)
			if r.structForm && value != nil {
				if _, err := value.Value(); err != nil {
					r.bad.Addf(fieldpath.Parse(at("valueJson")), "holds %v; send the template as templateJson", err)
				}
			}
			p := parsePatch(source, value)
			if len(p.path) > r.limits.Depth || len(p.from) > r.limits.Depth {
				r.overLimit = tooDeep(at("path")+" "+prose.Quote(source.GetPath()), r.limits)
			}
			if storing && p.flaw != nil {
				r.bad.Addf(fieldpath.Parse(at(p.flaw.Path.String())), "%s", p.flaw.Cause)
			}
			patches[j] = p
		}
		r.patches[cluster] = patches
	}
}
