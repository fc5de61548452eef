package placement

import (
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func metadata(template *jsontree.Node, log *notes.Log) *umpirev1.TemplateMetadata {
	if template == nil {
		return nil
	}
	textAt := func(path ...string) string {
		text, _ := template.Get(path...).Text()
		return text
	}
	return &umpirev1.TemplateMetadata{
		ApiVersion:  textAt("apiVersion"),
		Kind:        textAt("kind"),
		Namespace:   textAt("metadata", "namespace"),
		Name:        textAt("metadata", "name"),
		Labels:      metadataMap(template, "labels", log),
		Annotations: metadataMap(template, "annotations", log),
	}
}

// metadataMap reads the template's labels or annotations, without the values that are not strings.
func metadataMap(template *jsontree.Node, field string, log *notes.Log) map[string]string {
	node := template.Get("metadata", field)
	if !node.IsObject() {
		return nil
	}
	texts := map[string]string{}
	for key, value := range node.All() {
		if text, ok := value.Text(); ok {
			texts[key] = text
			continue
		}
		note := notes.Newf(codeMetadataNotText, "metadata."+field,
			"The template's metadata.%s has a value for %s that is not a string, which Kubernetes refuses.",
			field, prose.Quote(key))
		log.Warn(notes.WithField(note, specPath.Field("template", "metadata", field).Key(prose.Clip(key))))
	}
	return texts
}
