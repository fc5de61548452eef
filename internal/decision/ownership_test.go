package decision_test

import (
	"testing"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/ownership"
)

func TestAnOwnershipSummarySaysWhatChanged(t *testing.T) {
	const (
		holder  = `"holder": {"apiVersion": "a/v1", "kind": "P", "name": "base"}, `
		coOwner = `"writeReferences": true,
			"claims": [{"apiVersion": "v1", "kind": "P", "name": "extra", "uid": "1", "shared": true}]`
	)
	for _, c := range []struct {
		request, summary string
		ownerChanged     bool
	}{
		{`"claims": [{"name": "first"}]`, "first owns it", true},
		{holder + `"claims": []`, "base owns it", false},
		{holder + coOwner, "base still owns it; the references change", false},
		{coOwner, "nobody owns it; the references change", false},
		{holder + `"claims": [{"name": "next"}]`, "next takes over from base", true},
		{holder + `"claims": [{"kind": "Q", "name": "base"}]`, "Q/base takes over from P/base", true},
		{
			holder + `"claims": [{"apiVersion": "b/v1", "kind": "P", "name": "base"}]`,
			"b/v1/P/base takes over from a/v1/P/base", true,
		},
	} {
		reply, err := ownership.Resolve(parse(t, "{"+c.request+"}", &umpirev1.ResolveOwnershipRequest{}))
		testkit.Must(t, err)
		summary, ownerChanged := decision.Ownership.Summary(reply), decision.OwnerChanged(reply)
		if summary != c.summary || ownerChanged != c.ownerChanged {
			t.Errorf("%s gave %q and %t", c.request, summary, ownerChanged)
		}
	}
}
