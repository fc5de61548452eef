package bounds

import (
	"strings"
	"unicode"
)

// minChangedWord is the fewest letters of a word in which another letter is a typo. Shorter words, such as
// use and usw, are abbreviations that differ in one letter on purpose.
const minChangedWord = 5

// TyposOf returns the names that a name is probably a typo of. It is much stricter than Nearest, so use it where
// an unknown name may be right. The names of a series, such as eu-1 and eu-2 or zone-a and zone-b, are not typos.
func (n Names) TyposOf(name string) []string {
	if n.bytes > maxSearchedBytes {
		return nil
	}
	var meant []string
	typed := plainName(name)
	for _, known := range n.sorted {
		if isTypo(typed, plainName(known)) {
			meant = append(meant, known)
		}
	}
	return meant
}

// plainName has lower case, and one kind of separator.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '.' || r == ' ' {
			return '-'
		}
		return unicode.ToLower(r)
	}, name)
}

// isTypo reports whether two names are equal but for one slip that involves no digit.
func isTypo(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	at := commonPrefix(a, b)
	switch {
	case a == b:
		return true
	case isDigit(a[at]):
		return false
	case len(a) == len(b)+1:
		followsNumber := at > 0 && isDigit(a[at-1]) // as in eu-1 and eu-1a
		return a[at+1:] == b[at:] && !followsNumber
	case len(a) != len(b) || isDigit(b[at]):
		return false
	case a[at+1:] == b[at+1:]:
		before := at - len(strings.TrimRightFunc(a[:at], unicode.IsLetter))
		after := len(a[at+1:]) - len(strings.TrimLeftFunc(a[at+1:], unicode.IsLetter))
		return after > 0 && before+1+after >= minChangedWord // a last letter may count a series
	default:
		return isSwap(a, b)
	}
}

// isSwap reports whether two names differ only in the order of two neighbouring bytes.
func isSwap(a, b string) bool {
	at := commonPrefix(a, b)
	return len(a) == len(b) && at+1 < len(a) && a[at] == b[at+1] && a[at+1] == b[at] && a[at+2:] == b[at+2:]
}

func commonPrefix(a, b string) int {
	length := 0
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }
