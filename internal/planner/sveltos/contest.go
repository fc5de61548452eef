package sveltos

import (
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/manifest"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/ownership"
)

const profileVersion = configGroup + "/v1beta1"

// verdict is the outcome of a contest. It does not depend on the item or the cluster.
type verdict struct {
	owner   string
	refused []string // sorted
	// tied is those that lose only by arriving later, when the winner is not the holder.
	tied        []string
	explanation []*umpirev1.Note
}

// referee asks the ownership service once for each distinct contest.
type referee struct {
	explain   bool
	verdicts  map[string]*verdict
	signature []byte
}

// settle needs a holder or a claim.
func (r *referee) settle(h *holder, claims []*claim) (*verdict, error) {
	r.signature = r.signature[:0]
	if h != nil {
		r.signature = strconv.AppendInt(append(append(r.signature, h.id...), 0), int64(h.tier), 10)
	}
	for _, c := range claims {
		r.signature = append(append(r.signature, 1), c.id...)
	}
	if v := r.verdicts[string(r.signature)]; v != nil {
		return v, nil
	}
	req := &umpirev1.ResolveOwnershipRequest{Explain: r.explain, Policy: umpirev1.Policy_POLICY_TIER}
	if h != nil {
		req.Holder = &umpirev1.Holder{ApiVersion: profileVersion, Kind: h.key.Kind, Namespace: h.key.Namespace, Name: h.key.Name, Tier: structpb.NewNumberValue(float64(h.tier))}
	}
	for _, c := range claims {
		req.Claims = append(req.Claims, &umpirev1.Claim{ApiVersion: profileVersion, Kind: c.Kind, Namespace: c.Namespace, Name: c.Name, Tier: &c.tier})
	}
	reply, err := ownership.Resolve(req)
	if err != nil {
		return nil, err
	}
	owner := reply.GetOwner()
	v := &verdict{owner: manifest.Key{Kind: owner.GetKind(), Namespace: owner.GetNamespace(), Name: owner.GetName()}.String(), explanation: reply.GetExplanation()}
	for i, result := range reply.GetClaims() {
		if !result.GetGranted() {
			v.refused = append(v.refused, claims[i].id)
		}
		if result.GetReason() == "TIE" && reply.GetChanged() {
			v.tied = append(v.tied, claims[i].id)
		}
	}
	slices.Sort(v.refused)
	v.refused = slices.Clip(v.refused) // targets share it
	r.verdicts[string(r.signature)] = v
	return v, nil
}

func claimOf(claims []*claim, id string) *claim {
	for _, c := range claims {
		if c.id == id {
			return c
		}
	}
	return nil
}
