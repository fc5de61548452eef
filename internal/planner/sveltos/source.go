package sveltos

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	configMapKind = "ConfigMap"
	secretKind    = "Secret"
	// profileSecretType is the only type of Secret that Sveltos deploys from.
	profileSecretType = "addons.projectsveltos.io/cluster-profile"
)

// source is the content of a ConfigMap or Secret that a profile refers to.
type source struct {
	// objects is sorted by data key. The objects of one key keep their order.
	objects []*manifest.Object
	// incomplete says that some of the content could not be read.
	incomplete bool
}

// findSource returns nil if the manifests do not have the source. It reads each source once, to warn about it once.
func (l *loader) findSource(key manifest.Key) *source {
	if o := l.Objects.Get(key); o != nil && l.sources[key] == nil {
		l.sources[key] = l.readSource(o)
	}
	return l.sources[key]
}

func (l *loader) readSource(o *manifest.Object) *source {
	s := &source{}
	if secretType, _ := o.Tree.Get("type").Text(); o.Kind == secretKind && secretType != profileSecretType {
		l.Warn(o.Notef(wrongSecretType, fieldpath.New("type"),
			"Sveltos reads only Secrets of type %s, so nothing in this one is deployed.", profileSecretType))
		return s
	}
	entries, err := readData(o)
	if err != nil {
		l.addError(err)
		return &source{incomplete: true}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		l.readEntry(s, o, name, entries[name])
	}
	return s
}

// readData returns the entries of a ConfigMap or Secret as plain text.
func readData(o *manifest.Object) (map[string]string, *umpirev1.Note) {
	var data, stringData map[string]string
	if err := o.Decode(&data, "data"); err != nil || o.Kind != secretKind {
		return data, err
	}
	entries := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		decoded, err := base64.StdEncoding.DecodeString(data[name])
		if err != nil {
			return nil, o.Invalidf(fieldpath.New("data", prose.Clip(name)), "is not valid base64.")
		}
		entries[name] = string(decoded)
	}
	err := o.Decode(&stringData, "stringData")
	maps.Copy(entries, stringData)
	return entries, err
}

// readEntry adds the objects in one entry of o to the source.
func (l *loader) readEntry(s *source, o *manifest.Object, name, content string) {
	if hasAnnotation(o, "projectsveltos.io/lua") || hasAnnotation(o, "projectsveltos.io/cue") {
		l.Warn(o.Notef(templated, nil,
			"%s is a script. The plan does not run it, so its objects are not planned.", prose.Quote(name)))
		s.incomplete = true
		return
	}
	file := &umpirev1.File{Name: o.String() + "[" + prose.Clip(name) + "]", Content: content}
	parsed, _ := manifest.Parse(context.Background(), file) // it fails only if the context ends
	if hasAnnotation(o, "projectsveltos.io/template") && hasTemplate(content) {
		l.Warn(o.Notef(templated, nil, "%s is a template, which the plan does not resolve. "+
			"Only the objects that can be read as written are planned (%d).", prose.Quote(name), len(parsed.Objects)))
		s.incomplete = true
	} else {
		l.reportParsing(o, name, parsed)
		s.incomplete = s.incomplete || len(parsed.Errors) > 0
	}
	if len(parsed.Skipped) > 0 && !hasTemplate(content) {
		l.Warn(o.Notef(ignoredContent, nil, "%s has %s with no Kubernetes object.",
			prose.Quote(name), prose.Count(len(parsed.Skipped), "document")))
	}
	scope := l.Objects.Scope.WithDefinitions(parsed.Objects)
	for _, inner := range parsed.Objects {
		if !hasTemplate(inner.APIVersion, inner.Kind) {
			s.objects = append(s.objects, scope.SetNamespace(inner, "default"))
		}
	}
}

// reportParsing passes on the parser's errors and warnings about one entry.
// They may quote the content, so a Secret gets only a summary of them.
func (l *loader) reportParsing(o *manifest.Object, name string, parsed *manifest.Parsed) {
	switch {
	case o.Kind != secretKind:
		l.addError(parsed.Errors...)
		l.Warn(parsed.Warnings...)
	case len(parsed.Errors) > 0:
		l.addError(o.Notef(manifest.Unreadable, nil, "%s has %s that cannot be read.",
			prose.Quote(name), prose.Count(len(parsed.Errors), "document")))
	case len(parsed.Warnings) > 0:
		l.Warn(o.Notef(ignoredContent, nil, "%s repeats a key or has an object with no name.", prose.Quote(name)))
	}
}

func hasAnnotation(o *manifest.Object, key string) bool {
	_, found := o.Meta.Annotations[key]
	return found
}
