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

const secretType = "addons.projectsveltos.io/cluster-profile" //nolint:gosec // the name of a type

// source is the objects inside a ConfigMap or Secret, by data key and then as written.
type source struct {
	objects []*manifest.Object
	partial bool // some of it could not be read
}

// source reads a ConfigMap or Secret once. It is nil if the manifests lack it.
func (l *loader) source(key manifest.Key) *source {
	o := l.fleet.Objects.Get(key)
	if o == nil || l.sources[key] != nil {
		return l.sources[key]
	}
	s := &source{}
	l.sources[key] = s
	if kind, _ := o.Tree.Get("type").Text(); o.Kind == "Secret" && kind != secretType {
		l.fleet.Warn(o.Notef("WRONG_SECRET_TYPE", fieldpath.New("type"), "Sveltos reads only Secrets of type %s, so nothing in this one is deployed.", secretType))
		return s
	}
	entries, problem := entriesOf(o)
	if s.partial = l.failed(problem); s.partial {
		return s
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		l.readEntry(s, o, name, entries[name])
	}
	return s
}

func entriesOf(o *manifest.Object) (map[string]string, *umpirev1.Note) {
	var data, plain map[string]string
	if problem := o.Decode(&data, "data"); problem != nil || o.Kind != "Secret" {
		return data, problem
	}
	entries := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		decoded, err := base64.StdEncoding.DecodeString(data[name])
		if err != nil {
			return nil, o.Notef("INVALID_FIELD", fieldpath.Parse("data."+prose.Clip(name)), "is not valid base64.")
		}
		entries[name] = string(decoded)
	}
	problem := o.Decode(&plain, "stringData")
	maps.Copy(entries, plain)
	return entries, problem
}

func (l *loader) readEntry(s *source, o *manifest.Object, name, content string) {
	annotated := func(key string) bool { _, ok := o.Meta.Annotations["projectsveltos.io/"+key]; return ok }
	entry := prose.Quote(name)
	if annotated("lua") || annotated("cue") {
		l.fleet.Warn(o.Notef("TEMPLATED", nil, "%s is a script, which is not run, so its objects are not planned.", entry))
		s.partial = true
		return
	}
	parsed, _ := manifest.Parse(context.Background(), &umpirev1.File{Name: o.String() + "[" + prose.Clip(name) + "]", Content: content}) // the context never ends
	unreadable := len(parsed.Errors) > 0
	switch {
	case annotated("template") && templated(content):
		l.fleet.Warn(o.Notef("TEMPLATED", nil, "%s is a template, which is not resolved; only objects that can be read as written are planned (%d).", entry, len(parsed.Objects)))
		s.partial = true
	case unreadable && o.Kind == "Secret":
		// The parser's own message may quote the content.
		l.failed(o.Notef("UNREADABLE", nil, "%s has %s that cannot be read.", entry, prose.Count(len(parsed.Errors), "document")))
	case o.Kind != "Secret":
		l.fleet.Errors = append(l.fleet.Errors, parsed.Errors...)
		l.fleet.Warn(parsed.Warnings...)
	case len(parsed.Warnings) > 0:
		l.fleet.Warn(o.Notef("IGNORED_CONTENT", nil, "%s repeats a key or has an object with no name.", entry))
	}
	s.partial = s.partial || unreadable
	if len(parsed.Skipped) > 0 && !templated(content) {
		l.fleet.Warn(o.Notef("IGNORED_CONTENT", nil, "%s has %s with no Kubernetes object.", entry, prose.Count(len(parsed.Skipped), "document")))
	}
	scope := l.fleet.Objects.Scope.WithDefinitions(parsed.Objects)
	for _, inner := range parsed.Objects {
		if templated(inner.APIVersion, inner.Kind) {
			continue
		}
		s.objects = append(s.objects, scope.SetNamespace(inner, "default"))
	}
}
