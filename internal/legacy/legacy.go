// Package legacy keeps callers building while they move to typed paths and suggestions.
package legacy

import (
	"fmt"

	"github.com/umpire/umpire/internal/prose"
)

// At is a path as text. Use package fieldpath instead.
func At(list string, index int, field string) string {
	if field == "" {
		return fmt.Sprintf("%s[%d]", list, index)
	}
	return fmt.Sprintf("%s[%d].%s", list, index, field)
}

// Suggest is a hint without its suggestion. Use prose.Suggest or refusal.Fields instead.
func Suggest(word string, known []string) string {
	hint, _ := prose.Suggest(word, known)
	return hint
}
