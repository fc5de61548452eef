package jsontree

import (
	"errors"
	"strconv"
	"strings"
)

// Pointer is an RFC 6901 JSON Pointer, as its tokens.
type Pointer []string

// endOfArray is the token for the position after an array's last element.
const endOfArray = "-"

var (
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
)

// ParsePointer reads a pointer such as /metadata/labels/a~1b.
func ParsePointer(text string) (Pointer, error) {
	if text == "" {
		return nil, nil
	}
	if text[0] != '/' {
		return nil, errors.New("must start with /")
	}
	tokens := strings.Split(text[1:], "/")
	for i, token := range tokens {
		if tildes := strings.Count(token, "~"); tildes > 0 {
			if tildes != strings.Count(token, "~0")+strings.Count(token, "~1") {
				return nil, errors.New("must write ~ as ~0 and a / within a key as ~1")
			}
			tokens[i] = unescaper.Replace(token)
		}
	}
	return tokens, nil
}

// String writes the pointer as ParsePointer reads it.
func (p Pointer) String() string {
	var out strings.Builder
	for _, token := range p {
		out.WriteByte('/')
		out.WriteString(escaper.Replace(token))
	}
	return out.String()
}

// Parent returns the pointer without its last token. The pointer must not be empty.
func (p Pointer) Parent() Pointer { return p[:len(p)-1] }

func (p Pointer) last() string { return p[len(p)-1] }

// Inserts reports whether an add at the pointer looks like an insertion into an array.
func (p Pointer) Inserts() bool {
	if len(p) == 0 {
		return false
	}
	_, isIndex := arrayIndex(p.last())
	return isIndex || p.last() == endOfArray
}

// arrayIndex reads an index as RFC 6901 allows it: digits, with no sign or leading zero.
func arrayIndex(token string) (int, bool) {
	if token == "" || !isDigit(token[0]) || token[0] == '0' && len(token) > 1 {
		return 0, false
	}
	i, err := strconv.Atoi(token)
	return i, err == nil
}
