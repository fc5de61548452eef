package secrets

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/jsontree"
)

const (
	// minSoughtBytes is the shortest value that is sought inside a longer text. A shorter one is there by chance.
	minSoughtBytes = 4
	// maxSearchBytes bounds the search of one Secret's annotations. Past it, all of them are masked.
	maxSearchBytes = 16 << 20
)

// holdsCopy matches the values' field as a key in JSON or YAML, and compressed data in base64 (gzip and zip).
var holdsCopy = regexp.MustCompile(`\b(data|stringData)\\*["']?\s*:|^(H4sI|UEsDB)`)

// maskAnnotations masks each annotation of a Secret that repeats its content. Many tools keep a copy there.
func (m *masker) maskAnnotations(metadata jsontree.Pointer, secret, earlier *jsontree.Node) {
	annotations := secret.Get("metadata", "annotations")
	if !annotations.IsObject() {
		return
	}
	values := slices.Concat(spellingsOfValues(secret), spellingsOfValues(earlier))
	tooLarge := len(values)*annotations.Size() > maxSearchBytes
	for key, annotation := range annotations.All() {
		text := plainText(annotation)
		if tooLarge || key == LastApplied || holdsCopy.MatchString(text) || repeatsAny(text, values) {
			old := earlier.Get("metadata", "annotations", key)
			m.replace(append(metadata, "annotations", key), maskFor(annotation, old))
		}
	}
}

// spellingsOfValues lists a Secret's values as they are, in base64, and as JSON escapes them.
func spellingsOfValues(secret *jsontree.Node) []string {
	var spellings []string
	for _, field := range valueFields {
		for _, value := range secret.Get(field).All() {
			text := plainText(value)
			decoded, err := base64.StdEncoding.DecodeString(text)
			if field == "data" && err == nil {
				text = string(decoded)
			}
			trimmed := strings.TrimSpace(text)
			quoted := jsontree.String(trimmed).String()
			if trimmed != "" {
				spellings = append(spellings, trimmed, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(text)))
			}
		}
	}
	return spellings
}

func repeatsAny(text string, values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		return text == value || len(value) >= minSoughtBytes && strings.Contains(text, value)
	})
}

// plainText is a string's value, or the JSON of anything else.
func plainText(node *jsontree.Node) string {
	if text, isText := node.Text(); isText {
		return text
	}
	return node.String()
}
