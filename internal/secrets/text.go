package secrets

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/yamldoc"
)

const (
	// maxTextDepth is how many strings deep a manifest is parsed. A deeper one is masked whole.
	maxTextDepth = 3
	// maxTextNesting is how deep a document in a string may nest. A deeper one is masked whole.
	maxTextNesting = 100
)

var (
	documentMarker = regexp.MustCompile(`(?m)^---[ \t\r]*$\n?`)
	// kindAsField matches the kind of a Secret where it is written as a field, with any quotes, or in base64.
	kindAsField = regexp.MustCompile(`(?i:kind[\\"']*\s*:[\s\\"'nt]*secret)|` + strings.Join(kindInBase64, "|"))
)

// mentionsManifest reports whether text might have the manifest of a Secret.
func mentionsManifest(text string) bool {
	return strings.Contains(text, "kind") && Mentioned(text) || containsAny(text, kindInBase64)
}

// maskText masks the Secrets in a string of JSON or YAML documents. It does not change the other documents.
// It masks all of a manifest in base64. The earlier value may be nil.
func maskText(text string, earlier *jsontree.Node, depth int) (masked string, found bool) {
	if !mentionsManifest(text) {
		return text, false
	}
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err == nil && !mentionsManifest(string(decoded)) {
		return text, false
	}
	if err == nil || depth == maxTextDepth {
		return maskFor(jsontree.String(text), earlier), true
	}
	earlierText, _ := earlier.Text()
	earlierByName := map[objectName][]*document{}
	for _, d := range readDocuments(earlierText) {
		earlierByName[nameOf(d.root)] = append(earlierByName[nameOf(d.root)], d)
	}
	var out strings.Builder
	for _, d := range readDocuments(text) {
		part, inPart := d.mask(takeFirst(earlierByName, nameOf(d.root)), depth)
		found = found || inPart
		out.WriteString(part + d.marker)
	}
	return out.String(), found
}

// document is the text between two document markers.
type document struct {
	text string
	// marker is the line that ends the document, if there is one.
	marker string
	// suspect says that the text might have a Secret. Only such a document is parsed.
	suspect bool
	// root is nil if the document is not parsed, or its tree may not show all of it.
	root *jsontree.Node
}

func readDocuments(text string) []*document {
	if text == "" {
		return nil
	}
	var documents []*document
	start := 0
	for _, marker := range append(documentMarker.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		d := &document{text: text[start:marker[0]], marker: text[marker[0]:marker[1]]}
		d.suspect = mentionsManifest(d.text)
		if d.suspect {
			d.root = parseDocument(d.text)
		}
		documents = append(documents, d)
		start = marker[1]
	}
	return documents
}

// parseDocument returns nil unless the text is one object or list, with every Secret of the text in its tree.
func parseDocument(text string) *jsontree.Node {
	read := slices.Collect(yamldoc.Read([]byte(text)))
	if len(read) != 1 || read[0].Err != nil || len(read[0].Repeats) > 0 {
		return nil
	}
	root, _ := jsontree.Parse(string(read[0].JSON), maxTextNesting)
	if !root.IsObject() && !root.IsArray() {
		return nil
	}
	// A comment or a key can hold a Secret too, and so can a script that happens to be valid YAML.
	if len(kindAsField.FindAllStringIndex(text, -1)) > countKinds(root) {
		return nil
	}
	return root
}

// countKinds counts the matches of kindAsField that a masker would come to.
func countKinds(node *jsontree.Node) int {
	if text, isText := node.Text(); isText {
		return len(kindAsField.FindAllStringIndex(text, -1))
	}
	count := 0
	for key, child := range node.All() {
		if strings.HasSuffix(strings.ToLower(key), "kind") && strings.HasPrefix(strings.ToLower(child.TextAt()), "secret") {
			count++
		}
		count += countKinds(child)
	}
	return count
}

// mask returns the document's text with its Secrets masked. The earlier version may be nil.
func (d *document) mask(earlier *document, depth int) (masked string, found bool) {
	if !d.suspect {
		return d.text, false
	}
	changed := earlier != nil && earlier.text != d.text
	if d.root == nil {
		return d.ending(maskIf(changed)), true
	}
	m := masker{draft: jsontree.Draft{Root: d.root}, textDepth: depth + 1}
	if earlier == nil {
		earlier = &document{}
	}
	m.visit(nil, d.root, earlier.root, isNestedSecret(d.root))
	if !m.found {
		return d.text, false
	}
	masked = d.encode(m.draft.Root)
	if changed && jsontree.Equal(d.root, earlier.root) {
		// Only comments or layout differ, and encoding has dropped those.
		masked = "# " + MaskChanged + "\n" + masked
	}
	return masked, true
}

// encode writes a tree in the document's own format.
func (d *document) encode(root *jsontree.Node) string {
	if strings.IndexAny(strings.TrimSpace(d.text), "{[") != 0 {
		text, err := yaml.JSONToYAML([]byte(root.String()))
		if err == nil { // YAML refuses a few characters that JSON allows
			return string(text)
		}
	}
	return d.ending(root.String())
}

// ending gives a line the document's last line break, so that the next marker starts a line.
func (d *document) ending(line string) string {
	if strings.HasSuffix(d.text, "\n") {
		return line + "\n"
	}
	return line
}
