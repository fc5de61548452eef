package affinity

import (
	"fmt"
	"strings"
	"testing"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestTheCacheChangesNoAnswerAndStaysSmall(t *testing.T) {
	reader := NewCachingReader()
	prod := map[string]string{"env": "prod"}
	long := strings.Repeat("env,", maxCachedSelectorBytes/4) + "env=prod"
	for i := range 2 * maxCachedSelectors {
		for _, text := range []string{"env=prod", "env!=prod", "env in (", long, fmt.Sprint("env!=", i)} {
			source := &umpirev1.ClusterAffinity{LabelSelector: text}
			got, gotErr := reader.Read(source)
			want, wantErr := Read(source)
			if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || got.Test("a", prod) != want.Test("a", prod) {
				t.Fatalf("%q gives %v, %v; want %v, %v", text, got, gotErr, want, wantErr)
			}
		}
	}
	_, hasUsual := reader.selectors.Get("env=prod")
	_, hasLong := reader.selectors.Get(long)
	if n := reader.selectors.Len(); n != maxCachedSelectors || !hasUsual || hasLong {
		t.Errorf("the cache has %d selectors; the usual one: %v; the long one: %v", n, hasUsual, hasLong)
	}
}
