package escape

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"sigs.k8s.io/yaml"
)

var jsonEscape = regexp.MustCompile(`\\(u[[:xdigit:]]{4}|.)`)

// YAML converts JSON to YAML in which unsafe characters are escaped. The value stays the same.
func YAML(jsonText []byte) ([]byte, error) {
	jsonText = JSON(jsonText) // a YAML parser refuses some raw characters, and reads others as line breaks
	text, err := yaml.JSONToYAML(jsonText)
	if err != nil || !bytes.ContainsFunc(text, isUnsafeInJSON) {
		return text, err
	}
	// YAML has escapes only inside double quotes, and the encoder has no option to ask for them.
	// A NUL forces them, so one is put after each unsafe character, and removed from the result.
	// A hash tells these NULs from the data's own.
	hash := sha256.Sum256(jsonText)
	text, err = yaml.JSONToYAML(markUnsafe(jsonText, fmt.Appendf(nil, `\u0000%x`, hash[:8])))
	return JSON(bytes.ReplaceAll(text, fmt.Appendf(nil, `\0%x`, hash[:8]), nil)), err
}

// markUnsafe puts a mark after each escape sequence of an unsafe character.
func markUnsafe(jsonText, mark []byte) []byte {
	return jsonEscape.ReplaceAllFunc(jsonText, func(sequence []byte) []byte {
		r, _, _, err := strconv.UnquoteChar(string(sequence), '"')
		if err != nil || !isUnsafeInJSON(r) {
			return sequence
		}
		return slices.Concat(sequence, mark)
	})
}
