package wire_test

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/wire"
)

func TestThePrecheckPassesExactlyWhatInspectDoes(t *testing.T) {
	var passed, refused int
	rapid.Check(t, func(t *rapid.T) {
		var m proto.Message = rapid.SampledFrom(decision.All).Draw(t, "kind").NewRequest()
		fill(t, m.ProtoReflect(), 6)
		// One changed byte gives unknown fields, unknown enum numbers, and text that is not UTF-8.
		data, _ := proto.Marshal(m)
		if len(data) > 0 {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "position")] = rapid.Byte().Draw(t, "byte")
		}
		changed := m.ProtoReflect().New().Interface()
		if wire.Decode(data, changed) == nil {
			m = changed
		}
		bounds := wire.Bounds{Items: rapid.IntRange(0, 4).Draw(t, "items"), TextBytes: rapid.IntRange(0, 24).Draw(t, "text")}
		err := wire.InspectEveryField(m, bounds)
		switch passes := wire.IsClearlyValid(m, bounds); {
		case passes != (err == nil):
			t.Fatalf("the precheck says %v of %v, but Inspect says %v", passes, m, err)
		case passes:
			passed++
		default:
			refused++
		}
	})
	if passed == 0 || refused == 0 {
		t.Errorf("%d passed and %d were refused, so the test compares too little", passed, refused)
	}
}
