package repo

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"

	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// classify says what a file holds. The text is empty if the data is in no known encoding.
// A file that the user named is meant as a manifest, so the planner reports whatever is wrong with it.
func classify(ctx context.Context, file place, data []byte, text string) manifest.Content {
	isJSON := strings.EqualFold(filepath.Ext(file.resolved), ".json")
	switch {
	case file.isNamed() && (!isJSON || text == "" || manifest.LooksLikeManifest(text)):
		return manifest.ManifestContent
	case text == "" && manifest.LooksLikeManifest(string(bytes.ReplaceAll(data, []byte{0}, nil))):
		return manifest.ManifestContent
	}
	return manifest.Classify(ctx, text)
}

func parse(ctx context.Context, file place, text string) *manifest.Parsed {
	parsed, _ := manifest.Parse(ctx, &umpirev1.File{Name: file.name(), Content: text}) // each step ends with ctx.Err
	return parsed
}

// isValuesFile reports whether a file that is no manifest has the name of a Helm release's values.
func isValuesFile(file place) bool {
	return strings.Contains(strings.ToLower(filepath.Base(file.resolved)+"/"+file.relative), "values")
}
