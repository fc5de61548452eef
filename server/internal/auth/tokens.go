package auth

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.uber.org/zap"
)

const minTokenBytes = 16

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

type tokenDigest = [sha256.Size]byte

// Tokens is a token file. Its keys are digests, so that the time of a look-up tells nothing about a token.
type Tokens map[tokenDigest]identity

// LoadTokens reads a file of lines "NAME TOKEN [PERMISSIONS]". Its errors quote nothing from the file.
func LoadTokens(path string, log *zap.Logger) (*Reloading[Tokens], error) {
	return newReloading(log, func(contents [][]byte) (*Tokens, error) {
		tokens := Tokens{}
		for i, line := range lineEnd.Split(string(contents[0]), -1) {
			if err := tokens.addLine(line); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
			}
		}
		return &tokens, nil
	}, path)
}

func (t Tokens) addLine(line string) error {
	words := strings.FieldsFunc(line, isBlank)
	if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
		words = words[:comment]
	}
	switch {
	case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
		return errors.New("the text is not UTF-8; save the file as UTF-8")
	case len(words) == 0:
		return nil
	case len(words) == 1:
		return errors.New("a line needs a name, a token and any permissions, separated by spaces")
	case len(words[1]) < minTokenBytes:
		return fmt.Errorf("the token, which is the second word, is shorter than %d characters", minTokenBytes)
	}
	caller := identity{name: words[0], inTokenFile: true}
	for name := range strings.SplitSeq(strings.Join(words[2:], ","), ",") {
		switch permission := Permission(name); permission {
		case Decide, History:
			caller.permissions = append(caller.permissions, permission)
		case "":
		default:
			return errors.New("a permission must be decide or history")
		}
	}
	digest := sha256.Sum256([]byte(words[1]))
	if _, exists := t[digest]; exists {
		return errors.New("an earlier line has the same token")
	}
	t[digest] = caller
	return nil
}

// isBlank includes invisible characters, which come from pasting text or from joining files.
func isBlank(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Cf) }
