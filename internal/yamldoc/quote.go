package yamldoc

import (
	"bytes"
	"regexp"

	"github.com/umpire/umpire/internal/prose"
)

var (
	secretMention = regexp.MustCompile(`Secret\b|stringData|[sS]ecretGenerator|(?i:kind\W+secret\b)`)
	kindKey       = regexp.MustCompile(`(?m)(^|[{,]\s*)"?kind"?: *"?[A-Z]\w+"?\s*($|[,}#])`)
	// credential matches the names of credentials, a URL with a password, and a long encoded value.
	credential = regexp.MustCompile(`(?i)passw|pwd|secret|token|credential|auth|private|[a-z_.-]key|://\S*@|[\w+/]{40}`)
)

// MentionsSecret reports whether text, which may be broken YAML, could define a Secret at any depth.
func MentionsSecret(text []byte) bool { return secretMention.Match(text) }

// quote gives a line for a message, or "" if it could hold a secret. A document of no clear kind may be
// a part of a Secret, and the name of a value may be on the line above it.
func (d *Document) quote(l lines, index int) string {
	line := bytes.TrimSpace(l.at(index))
	if len(line) == 0 || !kindKey.Match(d.text) || MentionsSecret(d.text) ||
		credential.Match(line) || credential.Match(l.at(index-1)) {
		return ""
	}
	if bytes.ContainsRune(line, '`') {
		return ", in " + prose.Quote(string(line))
	}
	return ", in `" + prose.Clip(string(line)) + "`"
}
