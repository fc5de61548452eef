package repo

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// content is what a file holds.
type content int

const (
	// manifestContent is Kubernetes objects, which may be broken.
	manifestContent content = iota
	// templateContent is text that some tool turns into manifests.
	templateContent
	otherContent
)

var (
	apiVersionLine = regexp.MustCompile(`(?m)^apiVersion: *["']?([\w./-]+)`)
	// objectKey matches a key that Kubernetes objects have, in YAML or JSON.
	objectKey = regexp.MustCompile(`(?im)(?:^|[\s\x{a0}{,"'])(apiVersion|kind|metadata)["']?[ \t]*:`)
)

// classify says what a file holds. The text is empty if the data is in no known encoding.
// A file that the user named is meant as a manifest, so the planner reports whatever is wrong with it.
func classify(ctx context.Context, file place, data []byte, text string) content {
	isJSON := strings.EqualFold(filepath.Ext(file.resolved), ".json")
	switch {
	case file.isNamed() && (!isJSON || text == "" || looksLikeManifest(text)), isPlainManifest(text):
		return manifestContent
	case text == "" && looksLikeManifest(string(bytes.ReplaceAll(data, []byte{0}, nil))):
		return manifestContent
	case !strings.Contains(text, "kind") && !strings.Contains(text, "apiVersion") && !looksLikeManifest(text):
		return otherContent
	}
	parsed := parse(ctx, file, text)
	switch {
	case parsed.HasTemplate && looksLikeManifest(text):
		return templateContent
	case len(parsed.Objects) > 0, len(parsed.Errors)+len(parsed.Warnings) > 0 && looksLikeManifest(text):
		return manifestContent
	}
	return otherContent
}

// isPlainManifest recognises the usual file without the cost of parsing it twice.
func isPlainManifest(text string) bool {
	if !strings.Contains(text, "\nmetadata:") || strings.Contains(text, "{{") || strings.Contains(text, "{%") {
		return false
	}
	match := apiVersionLine.FindStringSubmatch(text)
	return match != nil && !manifest.ConfiguresTool(match[1])
}

// looksLikeManifest is for text that cannot be parsed. It needs two of the three keys, since one may be the fault.
func looksLikeManifest(text string) bool {
	first := ""
	for {
		match := objectKey.FindStringSubmatchIndex(text)
		if match == nil {
			return false
		}
		key := strings.ToLower(text[match[2]:match[3]])
		if first != "" && key != first {
			return true
		}
		first, text = key, text[match[1]:]
	}
}

func parse(ctx context.Context, file place, text string) *manifest.Parsed {
	parsed, _ := manifest.Parse(ctx, &umpirev1.File{Name: file.name(), Content: text}) // each step ends with ctx.Err
	return parsed
}

// isValuesFile reports whether a file that is no manifest has the name of a Helm release's values.
func isValuesFile(file place) bool {
	return strings.Contains(strings.ToLower(filepath.Base(file.resolved)+"/"+file.relative), "values")
}
