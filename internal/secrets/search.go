package secrets

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// letterEscapes start the JSON and YAML escapes that can spell a letter of "Secret".
var letterEscapes = []string{`\u005`, `\u006`, `\u007`, `\x5`, `\x6`, `\x7`}

// kindInBase64 is "Secret" in base64, at each of the three offsets that it can have.
var kindInBase64 = []string{"U2VjcmV0", "NlY3Jld", "TZWNyZX"}

// Mentioned reports whether text might hold a Secret: it has the kind as a word or in base64,
// or an escape that could spell it.
// When in doubt it says yes. It parses nothing, so it also works for a document that is broken or inside a string.
func Mentioned(text string) bool {
	return hasKind(text, "Secret") || hasKind(text, "secret") || hasKind(text, "SECRET") ||
		containsAny(text, letterEscapes) || containsAny(text, kindInBase64)
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// hasKind looks for one spelling of the kind. A regular expression would be too slow to run on every call.
func hasKind(text, spelling string) bool {
	const lookBackBytes = 12
	for end := 0; ; {
		offset := strings.Index(text[end:], spelling)
		if offset < 0 {
			return false
		}
		start := end + offset
		end = start + len(spelling)
		if hasLetterAt(text, end) && !strings.HasPrefix(text[end:], "List") {
			continue
		}
		// The other spellings are common words, so they count only just after "kind".
		isWord := spelling == "Secret" && !hasLetterAt(text, start-1)
		if isWord || strings.Contains(text[max(0, start-lookBackBytes):start], "kind") {
			return true
		}
	}
}

func hasLetterAt(text string, i int) bool {
	return i >= 0 && i < len(text) && ('a' <= text[i] && text[i] <= 'z' || 'A' <= text[i] && text[i] <= 'Z')
}

// mentionedInValue is Mentioned for a protobuf Value.
func mentionedInValue(value *structpb.Value) bool {
	for key, member := range value.GetStructValue().GetFields() {
		if key == "kind" && strings.EqualFold(member.GetStringValue(), "Secret") || mentionedInValue(member) {
			return true
		}
	}
	return Mentioned(value.GetStringValue()) || slices.ContainsFunc(value.GetListValue().GetValues(), mentionedInValue)
}
