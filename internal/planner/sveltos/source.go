package sveltos

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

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

// source is a ConfigMap or Secret that a profile refers to.
type source struct {
	*manifest.Object
	// entries is sorted by name.
	entries []entry
	// failure is why Sveltos cannot read the source, or "".
	failure string
	// incomplete says that the plan cannot read some of the content.
	incomplete bool

	// objects is the objects in the entries, in order. Only a source in policyRefs has them.
	objects     []sourceObject
	objectsRead bool
	// objectsFailure is why Sveltos cannot deploy the objects, or "".
	objectsFailure string
}

// entry is one key of a source's data.
type entry struct {
	name, text string
	isTemplate bool
}

type sourceObject struct {
	*manifest.Object
	entry string
}

func (s *source) isTemplate() bool { return hasAnnotation(s.Object, "projectsveltos.io/template") }

// findSource returns nil if the manifests do not have the source. It reads each source once, to warn about it once.
func (l *loader) findSource(key manifest.Key) *source {
	if o := l.Objects.Get(key); o != nil && l.sources[key] == nil {
		l.sources[key] = l.readSource(o)
	}
	return l.sources[key]
}

// readSource adds a source that it can read to the fleet's inputs. Code that cannot use the content removes it again.
func (l *loader) readSource(o *manifest.Object) *source {
	s := &source{Object: o}
	if o.Kind == secretKind && o.Tree.TextAt("type") != profileSecretType {
		l.Warn(o.Notef(wrongSecretType, fieldpath.New("type"),
			"Sveltos reads only Secrets of type %s, so a profile that refers to this one stops there.", profileSecretType))
		s.failure = o.String() + " has the wrong type"
		return s
	}
	data, err := readData(o)
	if err != nil {
		l.addError(err)
		s.incomplete = true
		return s
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		s.entries = append(s.entries, entry{name, data[name], s.isTemplate() && hasTemplate(data[name])})
	}
	l.Inputs[o.Key] = true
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

// readObjects reads the objects in a source, unless that is done.
func (l *loader) readObjects(s *source) {
	if s.objectsRead {
		return
	}
	s.objectsRead = true
	for _, e := range s.entries {
		l.readEntry(s, e)
	}
	if s.incomplete || s.objectsFailure != "" {
		delete(l.Inputs, s.Key)
	}
}

// readEntry adds the objects in one entry to the source.
func (l *loader) readEntry(s *source, e entry) {
	name := prose.Quote(e.name)
	if hasAnnotation(s.Object, "projectsveltos.io/lua") && !s.isTemplate() {
		l.Warn(s.Notef(templated, nil, "%s is a script. The plan does not run it, so its objects are not planned.", name))
		s.incomplete = true
		return
	}
	file := &umpirev1.File{Name: s.String() + "[" + prose.Clip(e.name) + "]", Content: asDocuments(e.text)}
	parsed, _ := manifest.Parse(context.Background(), file) // it fails only if the context ends
	if e.isTemplate {
		l.Warn(s.Notef(templated, nil, "%s is a template, which the plan does not resolve. "+
			"Only the objects that can be read as written are planned (%d).", name, len(parsed.Objects)))
		s.incomplete = true
	} else {
		l.reportParsing(s.Object, e.name, parsed)
		s.incomplete = s.incomplete || len(parsed.Errors) > 0
	}
	if len(parsed.Skipped) > 0 && !e.isTemplate {
		l.Warn(s.Notef(ignoredContent, nil, "%s has %s with no Kubernetes object. Sveltos fails there.",
			name, prose.Count(len(parsed.Skipped), "document")))
		s.objectsFailure = s.String() + " has a document that is not a Kubernetes object"
	}
	for _, o := range parsed.Objects {
		if !hasTemplate(o.APIVersion, o.Kind) {
			s.objects = append(s.objects, sourceObject{o, e.name})
		}
	}
}

// asDocuments converts a YAML list of strings, which Sveltos reads as a list of documents. It keeps any other text.
func asDocuments(text string) string {
	var documents []string
	if strings.HasPrefix(strings.TrimSpace(text), "- ") && yaml.Unmarshal([]byte(text), &documents) == nil {
		return strings.Join(documents, "\n---\n")
	}
	return text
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
