package ownership

import (
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func validate(req *umpirev1.ResolveOwnershipRequest) error {
	var bad refusal.Fields
	for i, ref := range req.GetResource().GetOwnerReferences() {
		if ref.GetName() == "" {
			bad.Addf(fieldpath.Parse(legacy.At("resource.ownerReferences", i, "name")), "is required")
		}
	}
	if holder := req.GetHolder(); holder != nil && holder.GetName() == "" {
		bad.Addf(fieldpath.New("holder", "name"), "is required; leave holder out if nobody holds the resource")
	}
	for i, claim := range req.GetClaims() {
		if claim.GetName() == "" {
			bad.Addf(fieldpath.Parse(legacy.At("claims", i, "name")), "is required")
		}
		if claim != nil && tierOf(claim) < 1 {
			bad.Addf(fieldpath.Parse(legacy.At("claims", i, "tier")), "must be at least 1, not %d", claim.GetTier())
		}
		if version := claim.GetApiVersion(); strings.Count(version, "/") > 1 || strings.HasSuffix(version, "/") {
			bad.Addf(fieldpath.Parse(legacy.At("claims", i, "apiVersion")), "must be VERSION or GROUP/VERSION, not %s", prose.Quote(version))
		} else if version == "" && req.GetWriteReferences() {
			bad.Addf(fieldpath.Parse(legacy.At("claims", i, "apiVersion")), "is required to write a reference")
		}
		if claim.GetKind() == "" && req.GetWriteReferences() {
			bad.Addf(fieldpath.Parse(legacy.At("claims", i, "kind")), "is required to write a reference")
		}
	}
	if _, known := umpirev1.Policy_name[int32(req.GetPolicy())]; !known {
		bad.Addf(fieldpath.New("policy"), "unknown enum number %d", req.GetPolicy())
	}
	return bad.Err()
}
