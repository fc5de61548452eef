package bounds

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Reader reads the options of balanced.
type Reader struct {
	Scale
	Bad *refusal.Fields
	// Parent is the path of the message that has the fields replicas and balanced.
	Parent fieldpath.Path
	// Domains gives the names that an entry of domains may have. It is called only if
	// an entry has none of the targets in it. If it is nil, every such entry is bad.
	Domains func() []string
	// AllowsAnyDomain accepts every name in an entry of domains.
	AllowsAnyDomain bool
}

// Read validates the options, which may be nil, and checks that the targets' floors fit the total.
func (r Reader) Read(source *umpirev1.Balanced, targets []split.Target) split.Balanced {
	var floors int64
	for i := range targets {
		floor, _ := targets[i].Bounds()
		floors += floor
	}
	floorsFit := r.checkFloors(floors, "the targets' pins and mins")
	if source == nil {
		return split.Balanced{}
	}
	if source.GetMaxMoves() < 0 {
		r.Bad.Addf(r.Parent.Field("balanced", "maxMoves"), IsNegative, source.GetMaxMoves())
	}
	b := split.Balanced{MaxMoves: source.MaxMoves, Elastic: r.Elastic}
	if len(source.GetDomains()) > 0 {
		b.Domains = r.readDomains(source.GetDomains())
		floors += r.checkDomains(b.Domains, targets)
		if floorsFit {
			r.checkFloors(floors, "the domains' floors")
		}
	}
	if source.GetSurvive() != nil {
		b.MinAvailable = r.readMinAvailable(source.GetSurvive().GetMinAvailable())
	}
	return b
}

// checkFloors reports whether the total allows the floors.
func (r Reader) checkFloors(floors int64, what string) bool {
	if r.Elastic || !r.HasTotal() || floors <= r.Total {
		return true
	}
	r.Bad.Addf(r.Parent.Field("replicas"), "is %d, but %s add up to %d: %d missing",
		r.Total, what, floors, floors-r.Total)
	return false
}

func (r Reader) domainPath(index int, field string) fieldpath.Path {
	return r.Parent.Field("balanced", "domains").Index(index).Field(field)
}

func (r Reader) readDomains(sources []*umpirev1.Domain) []split.Domain {
	refusal.UniqueNames(r.Bad, r.Parent.Field("balanced", "domains"), "name", sources, (*umpirev1.Domain).GetName)
	domains := make([]split.Domain, len(sources))
	for i, source := range sources {
		d := split.Domain{Name: source.GetName(), Weight: source.GetWeight()}
		if source != nil && source.Weight != nil && d.Weight < 1 {
			r.Bad.Addf(r.domainPath(i, "weight"), "must be at least 1, but is %d", d.Weight)
		}
		read := func(field string, value *structpb.Value) Amount {
			amount, err := ReadAmount(value)
			if err != nil {
				r.Bad.Addf(r.domainPath(i, field), "%v", err)
			}
			return amount
		}
		d.Min, d.Max = r.minAndMax(read(FieldMin, source.GetMin()), read(FieldMax, source.GetMax()))
		conflict := MinConflict(d.Min, d.Max)
		if conflict != nil {
			r.Bad.Addf(r.domainPath(i, conflict.Field), "%v", conflict)
		}
		domains[i] = d
	}
	return domains
}

// checkDomains compares the domains with their targets. It returns how much their mins add to the targets' floors.
func (r Reader) checkDomains(domains []split.Domain, targets []split.Target) (extraFloors int64) {
	var empty []int
	for i, sum := range sumDomains(domains, targets) {
		d := &domains[i]
		if sum.targetCount == 0 && d.Name != "" {
			empty = append(empty, i)
		}
		if d.Max < sum.Floor && !r.Elastic {
			r.Bad.Addf(r.domainPath(i, FieldMax), "is %d, but its targets' pins and mins add up to %d", d.Max, sum.Floor)
		}
		extraFloors += max(0, min(d.Min, d.Max, sum.Ceiling)-sum.Floor)
	}
	if len(empty) > 0 && !r.AllowsAnyDomain {
		r.checkEmptyDomains(domains, empty, targets)
	}
	return extraFloors
}

// checkEmptyDomains refuses the domains at these indexes, unless r.Domains allows them.
func (r Reader) checkEmptyDomains(domains []split.Domain, indexes []int, targets []split.Target) {
	var names []string
	if r.Domains != nil {
		names = r.Domains()
	}
	for i := range targets {
		names = append(names, DomainOf(&targets[i]))
	}
	known := NewNames(names)
	for _, i := range indexes {
		name := domains[i].Name
		if !known.Has(name) {
			known.Refuse(r.Bad, r.domainPath(i, "name"), name, "no target is in the domain "+prose.Quote(name))
		}
	}
}

func (r Reader) readMinAvailable(value *structpb.Value) *int64 {
	path := func() fieldpath.Path { return r.Parent.Field("balanced", "survive", "minAvailable") }
	amount, err := ReadAmount(value)
	count := r.count(amount, roundUp, 0)
	switch {
	case !IsSet(value):
		r.Bad.Missing(path(), "")
	case err != nil:
		r.Bad.Addf(path(), "%v", err)
	case r.Elastic:
		count = min(count, r.Total)
	case r.HasTotal() && count > r.Total:
		r.Bad.Addf(path(), "is %d, above the total of %d", count, r.Total)
	}
	return &count
}
