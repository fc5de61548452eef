package sveltos

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/ownership"
)

const profileAPIVersion = configGroup + "/v1beta1"

// resolution is the ownership service's answer. It names profiles by id, and does not depend on the item or cluster.
type resolution struct {
	owner string
	// refused is sorted.
	refused []string
	// tied is the profiles that lose to a new owner only because they claim later.
	tied        []string
	explanation []*umpirev1.Note
}

// resolve asks the ownership service once for each combination of a holder and claims.
// The resolution is nil if there is no holder and no claim.
func (p *planner) resolve(h *holder, claims []*claim) (*resolution, error) {
	if h == nil && len(claims) == 0 {
		return nil, nil
	}
	key := cacheKey(h, claims)
	if p.resolutions[key] == nil {
		reply, err := ownership.Resolve(ownershipRequest(h, claims, p.scenario.Explain))
		if err != nil {
			return nil, err
		}
		p.resolutions[key] = newResolution(reply, claims)
	}
	return p.resolutions[key], nil
}

// cacheKey includes the holder's tier, which may be older than its profile. A claim always has its profile's tier.
func cacheKey(h *holder, claims []*claim) string {
	var key strings.Builder
	if h != nil {
		key.WriteString(h.id + "\x01" + strconv.Itoa(int(h.tier)))
	}
	for _, c := range claims {
		key.WriteByte(0)
		key.WriteString(c.profile.id)
	}
	return key.String()
}

func ownershipRequest(h *holder, claims []*claim, explain bool) *umpirev1.ResolveOwnershipRequest {
	req := &umpirev1.ResolveOwnershipRequest{Explain: explain, Policy: umpirev1.Policy_POLICY_TIER}
	if h != nil {
		req.Holder = &umpirev1.Holder{
			ApiVersion: profileAPIVersion,
			Kind:       h.profileKey.Kind,
			Namespace:  h.profileKey.Namespace,
			Name:       h.profileKey.Name,
			Tier:       structpb.NewNumberValue(float64(h.tier)),
		}
	}
	for _, c := range claims {
		p := c.profile
		req.Claims = append(req.Claims, &umpirev1.Claim{
			ApiVersion: profileAPIVersion, Kind: p.Kind, Namespace: p.Namespace, Name: p.Name, Tier: &p.spec.Tier,
		})
	}
	return req
}

func newResolution(reply *umpirev1.ResolveOwnershipResponse, claims []*claim) *resolution {
	owner := reply.GetOwner()
	r := &resolution{
		owner:       manifest.Key{Kind: owner.GetKind(), Namespace: owner.GetNamespace(), Name: owner.GetName()}.String(),
		explanation: reply.GetExplanation(),
	}
	for i, result := range reply.GetClaims() {
		if !result.GetGranted() {
			r.refused = append(r.refused, claims[i].profile.id)
		}
		if notes.Code(result.GetReason()) == tie && reply.GetChanged() {
			r.tied = append(r.tied, claims[i].profile.id)
		}
	}
	slices.Sort(r.refused)
	r.refused = slices.Clip(r.refused) // targets share the slice, so an append must copy it
	return r
}
