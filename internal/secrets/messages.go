package secrets

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/jsontree"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Mentioned reports whether text might hold a Secret: it has the kind as a word,
// or an escape that could spell it. It errs towards yes, and parses nothing, so it
// holds for documents that are broken or nested in strings too.
func Mentioned(text string) bool {
	letter := func(i int) bool { return i >= 0 && i < len(text) && (text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z') }
	for _, word := range [...]string{"Secret", "secret", "SECRET"} {
		for from := 0; ; {
			i := strings.Index(text[from:], word)
			if i < 0 {
				break
			}
			i, from = from+i, from+i+len(word)
			whole := !letter(from) || strings.HasPrefix(text[from:], "List")
			// In lower case it is a common word, so it counts only as a kind.
			if whole && (word == "Secret" && !letter(i-1) || strings.Contains(text[max(0, i-12):i], "kind")) {
				return true
			}
		}
	}
	return slices.ContainsFunc([]string{`\u005`, `\u006`, `\u007`, `\x5`, `\x6`, `\x7`}, func(escape string) bool { return strings.Contains(text, escape) })
}

func mentionedIn(v *structpb.Value) bool {
	for key, member := range v.GetStructValue().GetFields() {
		if key == "kind" && strings.EqualFold(member.GetStringValue(), "Secret") || mentionedIn(member) {
			return true
		}
	}
	return Mentioned(v.GetStringValue()) || slices.ContainsFunc(v.GetListValue().GetValues(), mentionedIn)
}

// MaskPlacement returns copies of a request and its reply, which may be nil, with every value
// of a Secret masked. It returns false if there is none.
func MaskPlacement(req *umpirev1.MergePlacementRequest, reply *umpirev1.MergePlacementResponse) (*umpirev1.MergePlacementRequest, *umpirev1.MergePlacementResponse, bool) {
	if !placesSecret(req, reply) {
		return nil, nil, false
	}
	req, reply = proto.CloneOf(req), proto.CloneOf(reply)
	return req, reply, maskPlacement(req, reply)
}

// MaskPlan is MaskPlacement for a plan.
func MaskPlan(req *umpirev1.PlanRequest, reply *umpirev1.PlanResponse) (*umpirev1.PlanRequest, *umpirev1.PlanResponse, bool) {
	if !slices.ContainsFunc(slices.Concat(req.GetFiles(), req.GetBase(), req.GetLive()), func(f *umpirev1.File) bool { return Mentioned(f.GetContent()) }) {
		return nil, nil, false
	}
	req, reply = proto.CloneOf(req), proto.CloneOf(reply)
	maskPlan(req, reply)
	return req, reply, true
}

// maskPlan withholds every file and object: any policy in any file may patch the Secret.
func maskPlan(req *umpirev1.PlanRequest, reply *umpirev1.PlanResponse) {
	for _, file := range slices.Concat(req.GetFiles(), req.GetBase(), req.GetLive()) {
		file.Content = Mask
	}
	// What is said of a file that could not be read, or of a Secret, may quote it.
	quoting := reply.GetErrors()
	for _, item := range reply.GetItems() {
		secret := strings.EqualFold(item.GetKind(), "Secret")
		if secret {
			quoting = slices.Concat(quoting, item.GetWarnings(), []*umpirev1.Note{item.GetError()})
		}
		for _, t := range item.GetTargets() {
			if t.Object, t.ObjectJson, t.Diff = nil, "", ""; secret {
				quoting = append(quoting, t.GetError())
			}
		}
	}
	for _, note := range quoting {
		if note != nil {
			note.Message, note.Field, note.Suggestion = Mask, nil, nil
		}
	}
}

func eachPatch(lists [][]*umpirev1.ControllerOverrides, visit func(*umpirev1.Patch)) {
	for _, list := range lists {
		for _, o := range list {
			for _, c := range o.GetClusters() {
				for _, p := range c.GetPatches() {
					visit(p)
				}
			}
		}
	}
}

// placesSecret is the quick test that spares nearly every call the masking.
func placesSecret(req *umpirev1.MergePlacementRequest, reply *umpirev1.MergePlacementResponse) bool {
	spec := req.GetSpec()
	found := Mentioned(spec.GetTemplateJson()) || mentionedIn(structpb.NewStructValue(spec.GetTemplate()))
	unknown := reply.GetTemplateMetadata().GetKind() == ""
	found = found || unknown && (spec.GetTemplate() != nil || spec.GetTemplateJson() != "")
	eachPatch([][]*umpirev1.ControllerOverrides{spec.GetOverrides(), req.GetSetOverrides()}, func(p *umpirev1.Patch) {
		found = found || unknown && aimsAtValues(p.GetPath()) || Mentioned(p.GetValueJson()) || mentionedIn(p.GetValue())
	})
	return found
}

// aimsAtValues reports whether a patch would write a Secret's values, were its object one.
func aimsAtValues(path string) bool {
	path = strings.ToLower(strings.TrimLeft(path, "/. ")) // a mistyped path has the same value
	return slices.Contains([]string{"", "metadata", "metadata/annotations"}, path) ||
		strings.HasPrefix(path, "data") || strings.HasPrefix(path, "stringdata") || strings.Contains(path, "last-applied")
}

// maskPlacement masks every patch's value, since a later patch can move any of them into a Secret.
func maskPlacement(req *umpirev1.MergePlacementRequest, reply *umpirev1.MergePlacementResponse) (masked bool) {
	spec := req.GetSpec()
	plain := false // the template is itself a Secret, so its values are where they are expected
	if spec.GetTemplate() != nil || spec.GetTemplateJson() != "" {
		plain, masked = maskTwins(&spec.Template, &spec.TemplateJson)
	}
	unknown := reply.GetTemplateMetadata().GetKind() == ""
	patches := [][]*umpirev1.ControllerOverrides{spec.GetOverrides(), req.GetSetOverrides(), reply.GetOverrides()}
	eachPatch(patches, func(p *umpirev1.Patch) {
		masked = masked || unknown && aimsAtValues(p.GetPath()) || Mentioned(p.GetValueJson()) || mentionedIn(p.GetValue())
		plain = plain && p.From == nil
	})
	if !masked {
		return false
	}
	eachPatch(patches, func(p *umpirev1.Patch) {
		if p.GetValue() != nil || p.GetValueJson() != "" {
			p.Value, p.ValueJson = structpb.NewStringValue(Mask), ""
		}
	})
	for _, r := range reply.GetRendered() {
		if !plain {
			r.Object, r.ObjectJson = nil, ""
		} else if r.GetError() == nil {
			maskTwins(&r.Object, &r.ObjectJson)
		}
	}
	for key, value := range reply.GetTemplateMetadata().GetAnnotations() {
		if key == LastApplied || Mentioned(value) {
			reply.TemplateMetadata.Annotations[key] = Mask
		}
	}
	return true
}

// maskTwins masks an object in either of its forms. One that cannot be read is withheld.
func maskTwins(object **structpb.Struct, text *string) (isSecret, masked bool) {
	const depth = 1000
	root, err := jsontree.Parse(*text, depth)
	if *object != nil {
		root, err = jsontree.FromValue(structpb.NewStructValue(*object), depth)
	}
	if err != nil || !root.IsObject() || *object != nil && *text != "" {
		*object, *text = nil, jsontree.String(Mask).String()
		return false, true
	}
	draft := jsontree.Draft{Root: root}
	if masked = maskWithin(&draft, root, nil); *object == nil {
		*text = draft.Root.String()
	} else if value, err := draft.Root.Value(); err == nil {
		*object = value.GetStructValue()
	}
	return IsSecret(root), masked
}

// maskWithin masks each Secret at or below a node, and each string that holds a manifest of one.
func maskWithin(draft *jsontree.Draft, node *jsontree.Node, path jsontree.Pointer) (masked bool) {
	if text, ok := node.Text(); ok && strings.Contains(text, "kind") && Mentioned(text) {
		return draft.Replace(path, jsontree.String(Mask)) == nil
	}
	if kind, _ := node.Get("kind").Text(); kind == "SecretList" {
		return draft.Replace(append(path, "items"), jsontree.String(Mask)) == nil
	}
	// A reference to a Secret has its kind but no metadata or data. At the top it is the object itself.
	if IsSecret(node) && (len(path) == 0 || node.Get("metadata") != nil || node.Get("kind") != nil && (node.Get("data") != nil || node.Get("stringData") != nil)) {
		node = MaskObject(node, nil).Snapshot()
		masked = draft.Replace(path, node) == nil
	}
	i := 0
	for key, child := range node.All() {
		if node.IsArray() {
			key = strconv.Itoa(i)
		}
		masked = maskWithin(draft, child, append(path, key)) || masked
		i++
	}
	return masked
}
