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

	"github.com/umpire/umpire/client/kube"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// The garbage collector may delete an object only if it has owners, and all of them are deleted.
func TestTheCollectorKeepsWhatIsOwnedOrReleased(t *testing.T) {
	umpire := adapter()
	collected := 0
	for seed := range uint64(2000) {
		s := newSimulation(t, umpire, seed)
		for range 30 {
			s.act()
			if s.collectGarbage() {
				collected++
				break
			}
		}
	}
	if collected == 0 {
		t.Error("no object was ever deleted with its owners")
	}
}

// simulation is one object, and owners that claim it, release it and are deleted at random.
type simulation struct {
	t      *testing.T
	umpire *kube.Adapter
	random *rand.Rand
	object *corev1.ConfigMap
	owners []*simulatedOwner
	// history is printed on a failure.
	history string
}

// simulatedOwner is an owner, and what the answers to its calls have told it.
type simulatedOwner struct {
	*appsv1.Deployment
	sameCluster, deleted, owns, shares bool
}

func newSimulation(t *testing.T, umpire *kube.Adapter, seed uint64) *simulation {
	s := &simulation{
		t:       t,
		umpire:  umpire,
		random:  rand.New(rand.NewPCG(seed, 0)),
		object:  configMap(),
		history: fmt.Sprint("seed ", seed),
	}
	for i := range 5 {
		owner := &simulatedOwner{Deployment: deployment(fmt.Sprint("owner", i)), sameCluster: i < 3 || seed%2 == 0}
		s.owners = append(s.owners, owner)
	}
	return s
}

func (s *simulation) act() {
	owner := s.owners[s.random.IntN(len(s.owners))]
	switch action := s.random.IntN(12); {
	case owner.deleted:
	case action == 0:
		owner.deleted = true
		s.history += "\n" + owner.Name + " is deleted"
	case action == 1 && s.random.IntN(3) == 0:
		owner.DeletionTimestamp = new(metav1.Unix(1, 0))
	case action < 5:
		must(s.umpire.Release(s.object, owner.Deployment))
		owner.owns = false
		owner.shares = false
		s.history += "\n" + owner.Name + " releases"
	default:
		s.claim(owner)
	}
}

func (s *simulation) claim(owner *simulatedOwner) {
	claim := kube.Claim{
		Tier:        1 + s.random.Int32N(4),
		Policy:      umpirev1.Policy(s.random.IntN(len(umpirev1.Policy_name))),
		Shared:      s.random.IntN(3) == 0,
		SameCluster: owner.sameCluster && s.random.IntN(10) > 0,
	}
	result := must(s.umpire.Own(ctx, s.object, owner.Deployment, claim))
	s.history += fmt.Sprintf("\n%s claims %+v: %s", owner.Name, claim, result.Reason)
	if must(s.umpire.Own(ctx, s.object, owner.Deployment, claim)).Changed {
		s.t.Fatalf("a repeated claim changed the object: %s", s.history)
	}
	switch {
	case !result.Granted:
	case owner.DeletionTimestamp != nil:
		s.t.Fatalf("a terminating owner won: %s", s.history)
	case claim.Shared:
		owner.shares = true
	default:
		for _, other := range s.owners {
			other.owns = other == owner
		}
	}
}

// collectGarbage does what Kubernetes does, and reports whether that deletes the object.
func (s *simulation) collectGarbage() bool {
	if strings.Count(references(s.object), "*") > 1 {
		s.t.Fatalf("several controllers in %s: %s", references(s.object), s.history)
	}
	live := slices.DeleteFunc(slices.Clone(s.object.OwnerReferences), s.isDangling)
	if len(live) > 0 || len(s.object.OwnerReferences) == 0 {
		if s.random.IntN(2) == 0 { // the collector may be late
			s.object.OwnerReferences = live
		}
		return false
	}
	holders := slices.DeleteFunc(slices.Clone(s.owners), func(o *simulatedOwner) bool { return !o.owns && !o.shares })
	if len(holders) == 0 || slices.ContainsFunc(holders, func(o *simulatedOwner) bool { return !o.deleted }) {
		s.t.Fatalf("wrongly deleted because of %s: %s", references(s.object), s.history)
	}
	return true
}

// isDangling reports whether a reference points to a deleted owner, or to one in another cluster.
func (s *simulation) isDangling(ref metav1.OwnerReference) bool {
	return !slices.ContainsFunc(s.owners, func(o *simulatedOwner) bool {
		return o.UID == ref.UID && o.sameCluster && !o.deleted
	})
}
