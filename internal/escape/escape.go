// Package escape writes the characters that could move a cursor, change colours or reorder text as escape sequences.
package escape

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isUnsafe includes U+FFFD, which stands for invalid UTF-8, and U+FFFE and U+FFFF, which YAML does not allow.
func isUnsafe(r rune) bool {
	return unicode.IsControl(r) || r >= 0xFFFD && r <= 0xFFFF ||
		r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Text escapes text for one line of a terminal.
func Text(s string) string {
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

// Lines is like Text, but keeps line breaks.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i := range lines {
		lines[i] = Text(lines[i])
	}
	return strings.Join(lines, "\n")
}

// JSON escapes the unsafe characters that JSON allows in a string. The value stays the same.
func JSON(text []byte) []byte {
	return replace(text, isUnsafeInJSON)
}

func isUnsafeInJSON(r rune) bool { return r > '~' && isUnsafe(r) }

// replace writes the chosen characters as \uXXXX. It never chooses printable ASCII.
// If it chooses nothing, it returns text itself.
func replace(text []byte, chosen func(rune) bool) []byte {
	var out []byte
	copied := 0
	for i := 0; i < len(text); {
		if text[i] >= ' ' && text[i] <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if chosen(r) {
			out = fmt.Appendf(out, `%s\u%04x`, text[copied:i], r)
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return append(out, text[copied:]...)
}

// LogWriter escapes log entries, as JSON or as text. Each call to Write must have one whole entry.
type LogWriter struct{ Out io.Writer }

// Write keeps only tabs and the final line break, so that a message cannot add a line.
func (w LogWriter) Write(entry []byte) (int, error) {
	line := bytes.TrimSuffix(entry, []byte("\n"))
	escaped := replace(line, func(r rune) bool { return r != '\t' && isUnsafe(r) })
	if len(escaped) == len(line) {
		return w.Out.Write(entry)
	}
	if _, err := w.Out.Write(append(escaped, entry[len(line):]...)); err != nil {
		return 0, err
	}
	return len(entry), nil
}
