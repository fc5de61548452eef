package decision

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func omitRendered[Req Request, Rep proto.Message](
	d recordedDescriptor[Req, Rep], reply proto.Message, keepBytes int,
) (_ proto.Message, digest string) {
	objects := d.rendered(as[Rep](reply))
	if objects == nil {
		return reply, ""
	}
	var h objectHasher
	var sum uint64
	for _, r := range *objects {
		sum = combine('r', sum, combine('r', h.text(r.GetObjectJson()), h.object(r.GetObject())))
	}
	if h.bytes <= keepBytes {
		return reply, ""
	}
	emptied := make([]*umpirev1.RenderedObject, len(*objects))
	for i, r := range *objects {
		emptied[i] = &umpirev1.RenderedObject{Cluster: r.GetCluster(), Error: r.GetError()}
	}
	reply = shallowCopy(reply.ProtoReflect()).Interface()
	*d.rendered(as[Rep](reply)) = emptied
	return reply, fmt.Sprintf("%016x", sum)
}

// objectHasher hashes objects without encoding them, because the encoding of a Struct is slow and is not stable.
// The hashes are stored, so the way that they are computed must not change.
type objectHasher struct {
	// bytes estimates the size of all that was hashed.
	bytes int
}

func (h *objectHasher) text(s string) uint64 {
	h.bytes += len(s)
	return xxhash.Sum64String(s)
}

// object adds the hashes of the fields, so their order does not matter.
func (h *objectHasher) object(object *structpb.Struct) (sum uint64) {
	for key, value := range object.GetFields() {
		sum += combine('f', h.text(key), h.value(value))
	}
	return sum
}

func (h *objectHasher) value(value *structpb.Value) uint64 {
	const bytesPerValue = 8
	h.bytes += bytesPerValue
	switch v := value.GetKind().(type) {
	case *structpb.Value_StringValue:
		return combine('s', h.text(v.StringValue), 0)
	case *structpb.Value_NumberValue:
		return combine('n', math.Float64bits(v.NumberValue), 0)
	case *structpb.Value_BoolValue:
		if v.BoolValue {
			return combine('b', 1, 0)
		}
		return combine('b', 0, 0)
	case *structpb.Value_StructValue:
		return combine('o', h.object(v.StructValue), 0)
	case *structpb.Value_ListValue:
		var sum uint64
		for _, item := range v.ListValue.GetValues() {
			sum = combine('i', sum, h.value(item))
		}
		return combine('l', sum, 0)
	}
	return 0 // null
}

// combine hashes two numbers. The tag keeps equal numbers of different meaning apart.
func combine(tag byte, a, b uint64) uint64 {
	data := [17]byte{tag}
	binary.LittleEndian.PutUint64(data[1:], a)
	binary.LittleEndian.PutUint64(data[9:], b)
	return xxhash.Sum64(data[:])
}
