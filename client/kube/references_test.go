package kube_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/umpire/umpire/client/kube"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// references lists the UIDs that an object refers to, with a star on the controller's.
func references(object *corev1.ConfigMap) string {
	var uids []string
	for _, ref := range object.OwnerReferences {
		uid := strings.TrimPrefix(string(ref.UID), "uid-")
		if ref.Controller != nil && *ref.Controller {
			uid += "*"
		}
		uids = append(uids, uid)
	}
	return strings.Join(uids, " ")
}

func created(name string, uid types.UID, second int64) *appsv1.Deployment {
	d := deployment(name)
	d.UID, d.CreationTimestamp = uid, metav1.Unix(second, 0)
	return d
}

func TestReferences(t *testing.T) {
	type step struct {
		owner *appsv1.Deployment
		claim *kube.Claim // nil releases
		want  string      // the reason, and then the references
	}
	a, b, c, dying := deployment("a"), deployment("b"), deployment("c"), deployment("dying")
	dying.DeletionTimestamp = new(metav1.Unix(1, 0))
	first, second, twin := created("a", "first", 1), created("a", "second", 2), created("a", "twin", 2)
	local := func(tier int32) *kube.Claim { return &kube.Claim{Tier: tier, SameCluster: true} }
	remote := func(tier int32) *kube.Claim { return &kube.Claim{Tier: tier} }
	localShare, remoteShare, rob := &kube.Claim{Shared: true, SameCluster: true}, &kube.Claim{Shared: true}, &kube.Claim{Policy: steal}
	stored, referenced := configMap(), controlledBy("batch/v1", "Job", "backup")
	stored.ResourceVersion, referenced.OwnerReferences[0].Controller = "1", nil

	for name, test := range map[string]struct {
		object *corev1.ConfigMap
		steps  []step
	}{
		"losers keep none":         {configMap(), []step{{a, local(100), "UNOWNED a*"}, {b, local(50), "LOWER_TIER b*"}, {c, remote(10), "LOWER_TIER"}}},
		"a winner releases":        {configMap(), []step{{a, local(100), "UNOWNED a*"}, {b, local(50), "LOWER_TIER b*"}, {b, nil, ""}}},
		"a loser that co-owns":     {configMap(), []step{{a, local(100), "UNOWNED a*"}, {a, localShare, "SHARED a*"}, {b, local(50), "LOWER_TIER a b*"}}},
		"a local co-owner joins":   {configMap(), []step{{c, remote(1), "UNOWNED"}, {a, localShare, "SHARED"}, {b, local(1), "TIE"}}},
		"a remote co-owner visits": {configMap(), []step{{a, local(1), "UNOWNED a*"}, {c, remoteShare, "SHARED"}, {c, nil, ""}, {b, localShare, "SHARED a* b"}}},
		"SameCluster is dropped":   {configMap(), []step{{a, local(1), "UNOWNED a*"}, {a, remote(1), "ALREADY_OWNER"}, {a, local(1), "ALREADY_OWNER a*"}}},
		"a terminating owner":      {configMap(), []step{{a, remote(9), "UNOWNED"}, {dying, local(1), "OWNER_TERMINATING"}, {dying, localShare, "OWNER_TERMINATING"}}},
		"a stale copy":             {configMap(), []step{{second, local(1), "UNOWNED second*"}, {first, local(1), "OWNER_STALE second*"}, {first, nil, "second*"}}},
		"a copy of the same age":   {configMap(), []step{{second, local(9), "UNOWNED second*"}, {twin, local(9), "ALREADY_OWNER second twin*"}, {b, local(1), "LOWER_TIER b*"}}},
		"a recorded namesake":      {configMap(), []step{{first, local(1), "UNOWNED first*"}, {second, remote(1), "TIE first*"}}},
		"a foreign namesake": {controlledBy("apps/v1", "Deployment", "a"), []step{
			{a, remote(1), "ALREADY_OWNED theirs*"}, {a, remoteShare, "FOREIGN_REFERENCE theirs*"}, {b, localShare, "SHARED theirs* b"}, {a, rob, "STOLEN"},
		}},
		"a foreign co-owner": {referenced, []step{
			{c, remote(1), "FOREIGN_REFERENCE theirs"}, {a, local(1), "UNOWNED theirs a*"}, {c, remoteShare, "FOREIGN_REFERENCE theirs a*"}, {c, rob, "STOLEN"},
		}},
		"adoption": {stored, []step{
			{a, local(1), "NOT_ADOPTED"}, {a, localShare, "NOT_ADOPTED"}, {a, &kube.Claim{Adopt: true}, "UNOWNED"},
			{b, remote(1), "LOWER_TIER"}, {b, nil, ""}, {a, remote(1), "NOT_ADOPTED"}, {a, rob, "UNOWNED"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			umpire, object := adapter(), test.object
			for _, s := range test.steps {
				var result kube.Ownership
				before := object.DeepCopy()
				if s.claim == nil {
					must(umpire.Release(object, s.owner))
				} else if result = must(umpire.Own(ctx, object, s.owner, *s.claim)); !result.Granted {
					equal(t, object, before)
				}
				equal(t, strings.TrimSpace(result.Reason+" "+references(object)), s.want)
			}
		})
	}
}

// party is an owner, and what the answers to its calls have told it.
type party struct {
	*appsv1.Deployment
	local, dead, owns, shares bool
}

// The garbage collector may take an object only when no holder is alive and one died holding it.
func TestCollectorSparesWhatIsHeldOrReleased(t *testing.T) {
	umpire, collected := adapter(), 0
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		object, history := configMap(), fmt.Sprint("seed ", seed)
		var parties []*party
		for i := range 5 {
			parties = append(parties, &party{Deployment: deployment(fmt.Sprint("p", i)), local: i < 3 || seed%2 == 0})
		}
		for range 30 {
			p := parties[random.IntN(len(parties))]
			switch action := random.IntN(12); {
			case p.dead:
			case action == 0:
				p.dead = true
				history += "\n" + p.Name + " is deleted"
			case action == 1 && random.IntN(3) == 0:
				p.DeletionTimestamp = new(metav1.Unix(1, 0))
			case action < 5:
				must(umpire.Release(object, p.Deployment))
				p.owns, p.shares = false, false
				history += "\n" + p.Name + " releases"
			default:
				claim := kube.Claim{
					Tier: 1 + random.Int32N(4), Policy: umpirev1.Policy(random.IntN(len(umpirev1.Policy_name))),
					Shared: random.IntN(3) == 0, SameCluster: p.local && random.IntN(10) > 0,
				}
				result := must(umpire.Own(ctx, object, p.Deployment, claim))
				history += fmt.Sprintf("\n%s claims %+v: %s", p.Name, claim, result.Reason)
				if result.Granted && p.DeletionTimestamp != nil || must(umpire.Own(ctx, object, p.Deployment, claim)).Changed {
					t.Fatalf("a terminating owner won, or a repeated claim changed the object: %s", history)
				}
				p.shares = p.shares || result.Granted && claim.Shared
				if result.Granted && !claim.Shared {
					for _, other := range parties {
						other.owns = other == p
					}
				}
			}

			// A reference to another cluster is as dead as one to a deleted owner.
			dangling := func(ref metav1.OwnerReference) bool {
				return !slices.ContainsFunc(parties, func(p *party) bool { return p.UID == ref.UID && p.local && !p.dead })
			}
			live := slices.DeleteFunc(slices.Clone(object.OwnerReferences), dangling)
			if strings.Count(references(object), "*") > 1 {
				t.Fatalf("several controllers in %s: %s", references(object), history)
			}
			if len(live) == 0 && len(object.OwnerReferences) > 0 {
				holders := slices.DeleteFunc(slices.Clone(parties), func(p *party) bool { return !p.owns && !p.shares })
				if len(holders) == 0 || slices.ContainsFunc(holders, func(p *party) bool { return !p.dead }) {
					t.Fatalf("collected through %s: %s", references(object), history)
				}
				collected++
				break
			}
			if random.IntN(2) == 0 { // the collector may lag
				object.OwnerReferences = live
			}
		}
	}
	if collected == 0 {
		t.Error("no object ever went with its owners")
	}
}

func TestCollectedReferenceIsNotRewritten(t *testing.T) {
	umpire, object, claim := adapter(), configMap(), kube.Claim{SameCluster: true, Shared: true}
	must(umpire.Own(ctx, object, deployment("gone"), claim))
	must(umpire.Own(ctx, object, deployment("web"), claim))
	object.OwnerReferences = object.OwnerReferences[1:]
	equal(t, must(umpire.Own(ctx, object, deployment("web"), claim)).Changed, false)
}
