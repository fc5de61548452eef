package auth

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/umpire/umpire/internal/yamldoc"
)

const shortestToken = 16

// Tokens is a token file. It keeps digests, so that a look-up's time tells nothing of a token.
type Tokens struct {
	callers map[[sha256.Size]byte]identity
}

// LoadTokens reads a file of lines "NAME TOKEN [PERMISSION,…]". Its errors quote nothing of the file.
func LoadTokens(path string, log *zap.Logger) (*Reloading[Tokens], error) {
	return newReloading(log, func(contents [][]byte) (*Tokens, error) {
		text, unreadable := yamldoc.Text(contents[0])
		if unreadable != nil {
			return nil, fmt.Errorf("%s: %w", path, unreadable)
		}
		t := &Tokens{map[[sha256.Size]byte]identity{}}
		for i, line := range strings.Split(text, "\n") {
			if cause := t.add(line); cause != "" {
				return nil, fmt.Errorf("%s:%d: %s", path, i+1, cause)
			}
		}
		return t, nil
	}, path)
}

// add reads one line, and says what is wrong with it.
func (t *Tokens) add(line string) (cause string) {
	words := strings.Fields(line)
	if comment := slices.IndexFunc(words, func(w string) bool { return w[0] == '#' }); comment >= 0 {
		words = words[:comment]
	}
	switch {
	case len(words) == 0:
		return ""
	case len(words) == 1:
		return "a line is a name, a token and any permissions, with spaces between"
	case len(words[1]) < shortestToken:
		return fmt.Sprintf("the token, which is the second word, is shorter than %d characters", shortestToken)
	}
	who, digest := identity{name: words[0]}, sha256.Sum256([]byte(words[1]))
	for permission := range strings.FieldsFuncSeq(strings.Join(words[2:], ","), func(r rune) bool { return r == ',' }) {
		switch permission {
		case "decide":
			who.grants |= Decide
		case "history":
			who.grants |= History
		default:
			return "the permissions are decide and history"
		}
	}
	if _, taken := t.callers[digest]; taken {
		return "an earlier line has the same token"
	}
	t.callers[digest] = who
	return ""
}

func (t *Tokens) find(token string) (identity, bool) {
	who, ok := t.callers[sha256.Sum256([]byte(token))]
	return who, ok
}
