package manifest

import (
	"context"
	"regexp"
	"strings"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Content is what a file holds.
type Content int

const (
	// ManifestContent is Kubernetes objects, which may be broken.
	ManifestContent Content = iota
	// TemplateContent is text that some tool turns into manifests.
	TemplateContent
	// OtherContent is anything else, such as a tool's configuration.
	OtherContent
)

var (
	apiVersionLine = regexp.MustCompile(`(?m)^apiVersion: *["']?([\w./-]+)`)
	// objectKey matches a key that Kubernetes objects have, in YAML or JSON.
	objectKey = regexp.MustCompile(`(?im)(?:^|[\s\x{a0}{,"'])(apiVersion|kind|metadata)["']?[ \t]*:`)
)

// Classify says what a file holds that was found in a folder. The answer means nothing once ctx has ended.
func Classify(ctx context.Context, text string) Content {
	switch {
	case isPlainManifest(text):
		return ManifestContent
	case !strings.Contains(text, "kind") && !strings.Contains(text, "apiVersion") && !LooksLikeManifest(text):
		return OtherContent
	}
	parsed, _ := Parse(ctx, &umpirev1.File{Content: text})
	switch {
	case parsed.HasTemplate && LooksLikeManifest(text):
		return TemplateContent
	case len(parsed.Objects) > 0, len(parsed.Errors)+len(parsed.Warnings) > 0 && LooksLikeManifest(text):
		return ManifestContent
	}
	return OtherContent
}

// isPlainManifest recognises the usual file without the cost of parsing it twice.
func isPlainManifest(text string) bool {
	if !strings.Contains(text, "\nmetadata:") || strings.Contains(text, "{{") || strings.Contains(text, "{%") {
		return false
	}
	match := apiVersionLine.FindStringSubmatch(text)
	return match != nil && !ConfiguresTool(match[1])
}

// LooksLikeManifest is for text that cannot be parsed. It needs two of the three keys, since one may be the fault.
func LooksLikeManifest(text string) bool {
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
