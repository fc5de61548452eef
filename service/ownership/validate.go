package ownership

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func validate(req *umpirev1.ResolveOwnershipRequest) error {
	var bad refusal.Fields
	for i, ref := range req.GetResource().GetOwnerReferences() {
		if ref.GetName() == "" {
			bad.Missing(fieldpath.New("resource", "ownerReferences").Index(i).Field("name"), "")
		}
	}
	if holder := req.GetHolder(); holder != nil && holder.GetName() == "" {
		bad.Missing(fieldpath.New("holder", "name"), "; leave holder out if the resource has no owner")
	}
	for i, claim := range req.GetClaims() {
		validateClaim(&bad, i, claim, req.GetWriteReferences())
	}
	if _, known := umpirev1.Policy_name[int32(req.GetPolicy())]; !known {
		bad.Addf(fieldpath.New("policy"), "unknown enum number %d", req.GetPolicy())
	}
	return bad.Err()
}

func validateClaim(bad *refusal.Fields, index int, claim *umpirev1.Claim, writesReference bool) {
	pathOf := func(field string) fieldpath.Path { return fieldpath.New("claims").Index(index).Field(field) }
	if claim.GetName() == "" {
		bad.Missing(pathOf("name"), "")
	}
	if claim != nil && tierOf(claim) < 1 {
		bad.Addf(pathOf("tier"), "must be at least 1, not %d", tierOf(claim))
	}
	if apiVersion := claim.GetApiVersion(); apiVersion != "" {
		if parsed, err := schema.ParseGroupVersion(apiVersion); err != nil || parsed.Version == "" {
			bad.Addf(pathOf("apiVersion"), "must be VERSION or GROUP/VERSION, not %s", prose.Quote(apiVersion))
		}
	} else if writesReference {
		bad.Missing(pathOf("apiVersion"), " to write a reference")
	}
	if claim.GetKind() == "" && writesReference {
		bad.Missing(pathOf("kind"), " to write a reference")
	}
}
