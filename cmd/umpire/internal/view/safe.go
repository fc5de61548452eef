package view

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe escapes each character that could move the cursor, change colours or reorder text.
func Safe(s string) string {
	if !strings.ContainsFunc(s, isUnsafe) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if isUnsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// SafeLines is like Safe, but keeps line breaks.
func SafeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i := range lines {
		lines[i] = Safe(lines[i])
	}
	return strings.Join(lines, "\n")
}

func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || r == unicode.ReplacementChar ||
		r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// safeJSON escapes the unsafe characters that JSON allows in a string. The value stays the same.
func safeJSON(text []byte) []byte {
	var out []byte
	for {
		i := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && isUnsafe(r) })
		if i < 0 && out == nil {
			return text // the usual case needs no copy
		}
		if i < 0 {
			return append(out, text...)
		}
		r, size := utf8.DecodeRune(text[i:])
		out = fmt.Appendf(out, `%s\u%04x`, text[:i], r)
		text = text[i+size:]
	}
}
