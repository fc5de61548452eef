package decision

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func strategies() protoreflect.OneofDescriptor {
	return (*umpirev1.SplitReplicasRequest)(nil).ProtoReflect().Descriptor().Oneofs().ByName("strategy")
}

// Strategies names every split strategy, in the API's order.
func Strategies() []string {
	fields := strategies().Fields()
	names := make([]string, fields.Len())
	for i := range names {
		names[i] = fields.Get(i).JSONName()
	}
	return names
}

// WithStrategy copies a request, with one of Strategies as its strategy. It keeps
// the request's options if that is its strategy already.
func WithStrategy(req *umpirev1.SplitReplicasRequest, name string) *umpirev1.SplitReplicasRequest {
	other := proto.CloneOf(req)
	other.ProtoReflect().Mutable(strategies().Fields().ByJSONName(name))
	return other
}
