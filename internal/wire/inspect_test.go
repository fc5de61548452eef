package wire_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

var small = wire.Bounds{Items: 2, TextBytes: 5}

func TestInspectReachesEveryShape(t *testing.T) {
	for text, want := range map[string][]string{
		`name: "12345" children {} children {} sizes: [1, 2] colours {key: 1 value: RED}`: nil,

		`children {children {children {name: "123456"}}}`:          {"max-name-bytes"},
		`choice {even {name: "123456"}}`:                           {"max-name-bytes"},
		`named {key: "a" value {name: "123456"}}`:                  {"max-name-bytes"},
		`sizes: [1, 2, 3]`:                                         {"max-items"},
		`amounts {key: "a"} amounts {key: "b"} amounts {key: "c"}`: {"max-items"},
		`colours {key: 2 value: 9} colours {key: 1 value: 9}`: {
			`colours["1"] UNKNOWN_VALUE`, `colours["2"] UNKNOWN_VALUE`,
		},
		`children {} children {named {key: "a" value {colours {key: 1 value: 9}}}} colours {key: 3 value: 9}`: {
			`children[1].named["a"].colours["1"] UNKNOWN_VALUE`, `colours["3"] UNKNOWN_VALUE`,
		},
	} {
		wantRefusal(t, text, wire.Inspect(newTree(t, text), small), want...)
	}
}

func TestInspectNamesUnknownFieldsOnce(t *testing.T) {
	field := protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1)
	req := &umpirev1.SplitReplicasRequest{Targets: []*umpirev1.Target{nil, {}}}
	req.Targets[1].ProtoReflect().SetUnknown(append(field, field...))
	req.ProtoReflect().SetUnknown([]byte{0xff})
	wantRefusal(t, "unknown fields", wire.Inspect(req, small), "INVALID_FIELD", "targets[1].#99 UNKNOWN_FIELD")
}

func TestInspectChecksText(t *testing.T) {
	const broken = "\xff"
	long := strings.Repeat("x", 100)
	for name, c := range map[string]struct {
		message proto.Message
		want    []string
	}{
		"a nil request": {(*umpirev1.ClusterState)(nil), nil},
		"free text":     {&umpirev1.Condition{Message: long}, nil},
		"a long label":  {&umpirev1.ClusterState{Labels: map[string]string{long: long}}, nil},
		"a string":      {&umpirev1.Condition{Message: broken}, []string{"message INVALID_FIELD"}},
		"a key":         {&umpirev1.ClusterState{Labels: map[string]string{broken: ""}}, []string{"labels INVALID_FIELD"}},
		"a value":       {&umpirev1.ClusterState{Labels: map[string]string{"": broken}}, []string{"labels INVALID_FIELD"}},
		"an element": {
			&umpirev1.ClusterState{CurrentActions: []string{"a", broken}}, []string{"currentActions[1] INVALID_FIELD"},
		},
	} {
		wantRefusal(t, name, wire.Inspect(c.message, small), c.want...)
	}
}
