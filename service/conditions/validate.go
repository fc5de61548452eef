package conditions

import (
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func validate(req *umpirev1.UpdateConditionsRequest) error {
	var bad refusal.Fields
	for i, c := range req.GetConditions() {
		if c.GetType() == "" {
			bad.Missing(fieldpath.New("conditions").Index(i).Field("type"), "")
		}
		if !refusal.ValidTime(c.GetLastTransitionTime()) {
			bad.Addf(fieldpath.New("conditions").Index(i).Field("lastTransitionTime"), refusal.BadTime)
		}
	}
	for i, c := range req.GetSet() {
		if c.GetType() == "" {
			bad.Missing(fieldpath.New("set").Index(i).Field("type"), "")
		}
		if c.GetStatus() == "" {
			bad.Missing(fieldpath.New("set").Index(i).Field("status"), "")
		}
	}
	for i, conditionType := range req.GetRemove() {
		if conditionType == "" {
			bad.Addf(fieldpath.New("remove").Index(i), "must name a condition type")
		}
	}
	if !refusal.ValidTime(req.GetNow()) {
		bad.Addf(fieldpath.New("now"), refusal.BadTime)
	} else if req.GetNow() == nil && len(req.GetSet()) > 0 {
		bad.Missing(fieldpath.New("now"), " to set a condition")
	}
	return bad.Err()
}
