package batch

import (
	"strconv"

	"google.golang.org/protobuf/reflect/protoreflect"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// The server's flags for the fields of Limits. An error names its limit by them.
const (
	RequestsFlag   = "max-batch"
	replyBytesFlag = "max-render-bytes"
)

// Decided counts the results that come before Run stopped deciding, because the replies were too large together.
// The other requests can go in another batch. The first request is always decided.
func Decided(results []*umpirev1.DecisionResult) int {
	replyBytes, counted := 0, 0
	for i, result := range results {
		metadata := result.GetError().GetMetadata()
		if metadata["limit"] != replyBytesFlag {
			continue
		}
		// A request that renders too much by itself names the same limit.
		for ; counted < i; counted++ {
			replyBytes += replyBytesOf(results[counted].ProtoReflect())
		}
		if limit, err := strconv.Atoi(metadata["value"]); err == nil && replyBytes > max(limit, 0) {
			return i
		}
	}
	return len(results)
}

func replyBytesOf(result protoreflect.Message) int {
	field := result.WhichOneof(result.Descriptor().Oneofs().ByName("result"))
	kind := kindOf(field)
	if kind == nil {
		return 0
	}
	return kind.ReplyBytes(result.Get(field).Message().Interface())
}
