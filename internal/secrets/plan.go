package secrets

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// MaskPlan returns copies of a request and its reply with no file, object or diff, because any policy in any file
// may patch a Secret. The reply may be nil. It returns false if no file mentions a Secret.
func MaskPlan(
	req *umpirev1.PlanRequest, reply *umpirev1.PlanResponse,
) (*umpirev1.PlanRequest, *umpirev1.PlanResponse, bool) {
	if !slices.ContainsFunc(filesOf(req), func(file *umpirev1.File) bool { return Mentioned(file.GetContent()) }) {
		return nil, nil, false
	}
	req, reply = proto.CloneOf(req), proto.CloneOf(reply)
	for _, file := range filesOf(req) {
		file.Content = Mask
	}
	// A note about an unreadable file, or about a Secret, may quote it.
	maskNotes(reply.GetErrors()...)
	for _, item := range reply.GetItems() {
		isSecret := strings.EqualFold(item.GetKind(), "Secret")
		if isSecret {
			maskNotes(item.GetWarnings()...)
			maskNotes(item.GetError())
		}
		for _, target := range item.GetTargets() {
			target.Object, target.ObjectJson = nil, ""
			target.Diff, target.DiffIsReplicasOnly = "", nil
			if isSecret {
				maskNotes(target.GetError())
			}
		}
	}
	return req, reply, true
}

func filesOf(req *umpirev1.PlanRequest) []*umpirev1.File {
	return slices.Concat(req.GetFiles(), req.GetBase(), req.GetLive())
}
