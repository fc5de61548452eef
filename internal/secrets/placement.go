package secrets

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/jsontree"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// MaskPlacement returns copies of a request and its reply, with every value of a Secret masked.
// The reply may be nil. It returns false if there is nothing to mask.
func MaskPlacement(
	req *umpirev1.MergePlacementRequest, reply *umpirev1.MergePlacementResponse,
) (*umpirev1.MergePlacementRequest, *umpirev1.MergePlacementResponse, bool) {
	// These two checks copy nothing, and nearly every call ends here.
	kindUnknown := reply.GetTemplateMetadata().GetKind() == ""
	inPatches := patchesMayHoldSecret(patchesOf(req.GetSpec().GetOverrides(), req.GetSetOverrides()), kindUnknown)
	if !inPatches && !templateMayHoldSecret(req.GetSpec(), kindUnknown) {
		return nil, nil, false
	}

	req, reply = proto.CloneOf(req), proto.CloneOf(reply)
	var templateIsSecret, inTemplate bool
	if spec := req.GetSpec(); hasTemplate(spec) {
		templateIsSecret, inTemplate = maskStructOrJSON(&spec.Template, &spec.TemplateJson)
	}
	if !inPatches && !inTemplate {
		return nil, nil, false
	}

	// Every patch is masked, because a later patch can move its value into the Secret.
	movesValues := false
	for _, patch := range patchesOf(req.GetSpec().GetOverrides(), req.GetSetOverrides(), reply.GetOverrides()) {
		movesValues = movesValues || patch.From != nil
		if patch.GetValue() != nil || patch.GetValueJson() != "" {
			patch.Value, patch.ValueJson = structpb.NewStringValue(Mask), ""
		}
	}
	maskPlacementReply(reply, templateIsSecret && !movesValues)
	maskTemplateAnnotations(reply.GetTemplateMetadata().GetAnnotations(), req.GetSpec())
	return req, reply, true
}

// maskPlacementReply removes each rendered object, unless its values are in the usual fields of a Secret.
func maskPlacementReply(reply *umpirev1.MergePlacementResponse, inUsualFields bool) {
	for _, rendered := range reply.GetRendered() {
		if !inUsualFields {
			rendered.Object, rendered.ObjectJson = nil, ""
		} else if rendered.GetError() == nil {
			maskStructOrJSON(&rendered.Object, &rendered.ObjectJson)
		}
	}
}

// maskTemplateAnnotations masks each of a reply's annotations that the masked template does not show.
func maskTemplateAnnotations(annotations map[string]string, masked *umpirev1.FederatedSpec) {
	template := readStructOrJSON(masked.GetTemplate(), masked.GetTemplateJson())
	for key, value := range annotations {
		if value != template.TextAt("metadata", "annotations", key) {
			annotations[key] = Mask
		}
	}
}

func hasTemplate(spec *umpirev1.FederatedSpec) bool {
	return spec.GetTemplate() != nil || spec.GetTemplateJson() != ""
}

func templateMayHoldSecret(spec *umpirev1.FederatedSpec, kindUnknown bool) bool {
	return kindUnknown && hasTemplate(spec) ||
		Mentioned(spec.GetTemplateJson()) || mentionedInValue(structpb.NewStructValue(spec.GetTemplate()))
}

func patchesOf(lists ...[]*umpirev1.ControllerOverrides) (patches []*umpirev1.Patch) {
	for _, overrides := range slices.Concat(lists...) {
		for _, cluster := range overrides.GetClusters() {
			patches = append(patches, cluster.GetPatches()...)
		}
	}
	return patches
}

func patchesMayHoldSecret(patches []*umpirev1.Patch, kindUnknown bool) bool {
	return slices.ContainsFunc(patches, func(patch *umpirev1.Patch) bool {
		return kindUnknown && isSecretPath(patch.GetPath()) ||
			Mentioned(patch.GetValueJson()) || mentionedInValue(patch.GetValue())
	})
}

// isSecretPath reports whether a patch at this path would write values, if its object were a Secret.
func isSecretPath(path string) bool {
	path = strings.ToLower(strings.TrimLeft(path, "/. ")) // a patch with a mistyped path still holds the value
	return slices.Contains([]string{"", "metadata", "metadata/annotations"}, path) ||
		strings.HasPrefix(path, "data") || strings.HasPrefix(path, "stringdata") ||
		strings.Contains(path, "last-applied")
}

// maskStructOrJSON masks an object in either of its two forms. It replaces all of an object that it cannot read.
func maskStructOrJSON(object **structpb.Struct, text *string) (isSecret, masked bool) {
	root := readStructOrJSON(*object, *text)
	if !root.IsObject() {
		*object, *text = nil, jsontree.String(Mask).String()
		return false, true
	}
	safe, masked := maskObject(root, nil)
	if *object == nil {
		*text = safe.String()
	} else {
		value, _ := safe.Value() // after an error it is nil, which removes the object
		*object = value.GetStructValue()
	}
	return IsSecret(root), masked
}

// readStructOrJSON returns nil if the object cannot be read, or is given in both forms.
func readStructOrJSON(object *structpb.Struct, text string) (root *jsontree.Node) {
	const maxDepth = 1000
	if object == nil {
		root, _ = jsontree.Parse(text, maxDepth)
	} else if text == "" {
		root, _ = jsontree.FromValue(structpb.NewStructValue(object), maxDepth)
	}
	return root
}
