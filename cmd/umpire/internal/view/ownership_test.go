package view

import (
	"testing"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestANewCoOwnerChangesTheReferencesAndNotTheOwner(t *testing.T) {
	base := &umpirev1.OwnerReference{Kind: "P", Name: "base", Uid: "1", Controller: new(true)}
	req := &umpirev1.ResolveOwnershipRequest{Resource: &umpirev1.Resource{
		OwnerReferences: []*umpirev1.OwnerReference{base, {Kind: "P", Name: "again", Uid: "old"}},
	}}
	reply := &umpirev1.ResolveOwnershipResponse{
		Owner: &umpirev1.Owner{Kind: "P", Name: "base"}, Changed: true,
		OwnerReferences: []*umpirev1.OwnerReference{
			base, {Kind: "P", Name: "again", Uid: "2"}, {Kind: "P", Name: "extra", Uid: "3"},
		},
	}
	wantText(t, printed(t, 100, func(p *Printer) error { return p.Decision(req, reply, Table) }), `
Owner: P/base (unchanged)
References: changed

REFERENCE  UID  ROLE        CHANGE
P/base     1    controller  -
P/again    2    co-owner    changed
P/extra    3    co-owner    added
`)
}
