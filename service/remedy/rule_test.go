package remedy

import (
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"
)

func TestTheShortCutAgreesWithTheLibrary(t *testing.T) {
	word := rapid.SampledFrom([]string{"", "a", "in", "notin", "1", "A", "a-", "=", "!", "a b"})
	rapid.Check(t, func(t *rapid.T) {
		text := word.Draw(t, "key") + "=" + word.Draw(t, "value")
		got, err := parseSelector(text)
		want, wantErr := labels.Parse(text)
		set := labels.Set{word.Draw(t, "label"): word.Draw(t, "its value")}
		if (err == nil) != (wantErr == nil) || err == nil && got.Matches(set) != want.Matches(set) {
			t.Fatalf("%q on %v: got %v, %v; want %v, %v", text, set, got, err, want, wantErr)
		}
	})
}
