package wire_test

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/wire"
)

func TestThePrecheckPassesNothingThatInspectRefuses(t *testing.T) {
	var passed, refused int
	rapid.Check(t, func(t *rapid.T) {
		m := drawMessage(t)
		// One changed byte gives unknown fields, unknown enum numbers, and text that is not UTF-8.
		data, _ := proto.Marshal(m)
		if len(data) > 0 {
			data[rapid.IntRange(0, len(data)-1).Draw(t, "position")] = rapid.Byte().Draw(t, "byte")
		}
		changed := m.ProtoReflect().New().Interface()
		if wire.Decode(data, changed) == nil {
			m = changed
		}
		bounds := wire.Bounds{Items: rapid.IntRange(0, 40).Draw(t, "items"), TextBytes: rapid.IntRange(0, 40).Draw(t, "text")}
		err := wire.InspectEveryField(m, bounds)
		switch {
		case wire.IsClearlyValid(m, bounds) && err != nil:
			t.Fatalf("%v passes, but %v", m, err)
		case wire.IsClearlyValid(m, bounds):
			passed++
		case err != nil:
			refused++
		}
	})
	if passed == 0 || refused == 0 {
		t.Errorf("%d passed and %d were refused, so the test compares too little", passed, refused)
	}
}
