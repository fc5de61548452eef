package ownership_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
	"github.com/umpire/umpire/service/ownership"
)

func resolve(t *testing.T, fields string) *umpirev1.ResolveOwnershipResponse {
	t.Helper()
	reply, err := ownership.Resolve(servicetest.Parse(t, &umpirev1.ResolveOwnershipRequest{}, fields))
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestWhoWins(t *testing.T) {
	const claims = "claims: [{name: a, tier: 7}, {name: b, tier: 5}, {name: c, tier: 5}]"
	for name, c := range map[string]struct {
		request, owner string
		changed        bool
		notes          string
	}{
		"nobody":                             {"claims: [{name: a, shared: true}]", "", false, "SHARED a; NO_OWNER"},
		"the lowest tier, then the earliest": {claims, "b", true, "HIGHER_TIER a; UNOWNED b; TIE c"},
		"a lower tier than the holder": {
			"holder: {name: h, tier: '6'}, " + claims, "b", true, "HIGHER_TIER a; LOWER_TIER b; TIE c",
		},
		"a tie keeps the holder": {
			"holder: {name: h, tier: 100}, claims: [{name: a}]", "h", false, "TIE a; HOLDER_STAYS h",
		},
		"the holder's claim replaces its tier": {
			"holder: {name: a, tier: 1}, " + claims, "b", true, "HIGHER_TIER a; LOWER_TIER b; TIE c",
		},
		"the version is not part of an owner": {
			"holder: {apiVersion: g/v1, name: a}, claims: [{apiVersion: g/v2, name: a}]", "a", false, "ALREADY_OWNER a",
		},
		"the group is part of an owner": {
			"holder: {apiVersion: g/v1, name: a, tier: 101}, claims: [{apiVersion: v1, name: a}]", "a", true, "LOWER_TIER a",
		},
		"an unusable tier is the weakest": {
			"holder: {name: h, tier: x}, claims: [{name: a}]", "a", true, "LOWER_TIER a; UNUSABLE_TIER h",
		},
		"steal": {
			"policy: POLICY_STEAL, holder: {name: h}, " + claims, "c", true,
			"SUPERSEDED a; SUPERSEDED b; STOLEN c; OWNER_DISPLACED h",
		},
		"keep": {"policy: POLICY_KEEP, " + claims, "a", true, "UNOWNED a; ALREADY_OWNED b; ALREADY_OWNED c"},
		"the first controller reference is the holder": {
			"policy: POLICY_KEEP, resource: {ownerReferences: [{name: h, controller: true}, {name: i, controller: true}]}",
			"h", false, "HOLDER_STAYS h; SEVERAL_CONTROLLERS i",
		},
		"a claim needs a valid reference": {
			"writeReferences: true, claims: [{apiVersion: v1, kind: K, name: a}, " +
				"{apiVersion: v1, kind: K, name: b, uid: u, namespace: other}]",
			"", false, "OWNER_NOT_PERSISTED a; OWNER_IN_OTHER_NAMESPACE b; NO_OWNER",
		},
	} {
		t.Run(name, func(t *testing.T) {
			reply := resolve(t, "explain: true, "+c.request)
			if reply.GetOwner().GetName() != c.owner || reply.GetChanged() != c.changed {
				t.Errorf("the owner is %v, and changed is %t", reply.GetOwner(), reply.GetChanged())
			}
			if got := servicetest.Notes(append(reply.GetExplanation(), reply.GetWarnings()...)...); got != c.notes {
				t.Errorf("got %s, want %s", got, c.notes)
			}
			for i, result := range reply.GetClaims() {
				if code := reply.GetExplanation()[i].GetCode(); result.GetReason() != code {
					t.Errorf("claim %d has the reason %s, but the explanation %s", i, result.GetReason(), code)
				}
			}
		})
	}
}

func TestATakeoverRewritesTheReferences(t *testing.T) {
	req := servicetest.Parse(t, &umpirev1.ResolveOwnershipRequest{}, `writeReferences: true,
 resource: {ownerReferences: [
  {apiVersion: g/v1, kind: K, name: old, uid: u1, controller: true},
  {apiVersion: g/v1, kind: K, name: new, uid: stale}]},
 claims: [
  {apiVersion: g/v1, kind: K, name: friend, uid: u3, shared: true},
  {apiVersion: g/v2, kind: K, name: new, uid: u2, tier: 1},
  {apiVersion: g/v1, kind: K, name: loser, uid: u4}]`)
	original := proto.Clone(req)
	reply, err := ownership.Resolve(req)
	if err != nil {
		t.Fatal(err)
	}
	var refs []string
	for _, r := range reply.GetOwnerReferences() {
		refs = append(refs, fmt.Sprintf("%s %s %s %t %t",
			r.GetName(), r.GetApiVersion(), r.GetUid(), r.GetController(), r.GetBlockOwnerDeletion()))
	}
	const want = "old g/v1 u1 false false; new g/v2 u2 true true; friend g/v1 u3 false false"
	if got := strings.Join(refs, "; "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if requeue := reply.GetRequeue(); len(requeue) != 1 || requeue[0].GetName() != "old" {
		t.Errorf("requeue is %v", requeue)
	}
	if !proto.Equal(req, original) {
		t.Errorf("the request became %v", req)
	}
}

func TestBadFields(t *testing.T) {
	_, err := ownership.Resolve(servicetest.Parse(t, &umpirev1.ResolveOwnershipRequest{},
		`writeReferences: true, policy: 9, holder: {}, resource: {ownerReferences: [{}]},
 claims: [{tier: 0}, {name: a, kind: K, apiVersion: g/}, {name: b, kind: K, apiVersion: a/b/c}]`))
	const want = "MISSING_FIELD resource.ownerReferences[0].name; MISSING_FIELD holder.name; " +
		"MISSING_FIELD claims[0].name; INVALID_FIELD claims[0].tier; MISSING_FIELD claims[0].apiVersion; " +
		"MISSING_FIELD claims[0].kind; INVALID_FIELD claims[1].apiVersion; INVALID_FIELD claims[2].apiVersion; " +
		"INVALID_FIELD policy"
	if got := servicetest.BadFields(err); got != want {
		t.Errorf("got %s", got)
	}
}
