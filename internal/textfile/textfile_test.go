package textfile

import (
	"io"
	"strings"
	"testing"
)

func TestEachEncodingGivesTheSameText(t *testing.T) {
	for _, saved := range []string{"aé", "\uFEFFaé", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9"} {
		if got, err := Decode([]byte(saved)); string(got) != "aé" || err != nil {
			t.Errorf("Decode(%q) = %q, %v", saved, got, err)
		}
		if got, err := io.ReadAll(NewReader(strings.NewReader(saved))); string(got) != "aé" || err != nil {
			t.Errorf("NewReader(%q) gave %q, %v", saved, got, err)
		}
	}
}
