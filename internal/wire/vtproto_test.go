package wire_test

import (
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// drawMessage draws a request or a result of a batch. Between them they hold the messages of every decision.
func drawMessage(t *rapid.T) proto.Message {
	types := []proto.Message{&umpirev1.DecisionRequest{}, &umpirev1.DecisionResult{}}
	m := rapid.SampledFrom(types).Draw(t, "type").ProtoReflect()
	fill(t, m, 6)
	return m.Interface()
}

func fill(t *rapid.T, m protoreflect.Message, depthLeft int) {
	for i := range m.Descriptor().Fields().Len() {
		field := m.Descriptor().Fields().Get(i)
		if depthLeft == 0 || rapid.Bool().Draw(t, "skip") {
			continue
		}
		switch {
		case field.IsMap():
			entries := m.Mutable(field).Map()
			key := drawValue(t, field.MapKey(), protoreflect.Value{}, 0).MapKey()
			entries.Set(key, drawValue(t, field.MapValue(), entries.NewValue(), depthLeft))
		case field.IsList():
			list := m.Mutable(field).List()
			for range rapid.IntRange(1, 2).Draw(t, "length") {
				list.Append(drawValue(t, field, list.NewElement(), depthLeft))
			}
		default:
			m.Set(field, drawValue(t, field, m.NewField(field), depthLeft))
		}
	}
}

func drawValue(
	t *rapid.T, field protoreflect.FieldDescriptor, empty protoreflect.Value, depthLeft int,
) protoreflect.Value {
	switch field.Kind() {
	case protoreflect.MessageKind:
		fill(t, empty.Message(), depthLeft-1)
		return empty
	case protoreflect.StringKind:
		return protoreflect.ValueOf(rapid.StringN(0, 4, -1).Draw(t, "string"))
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(rapid.Bool().Draw(t, "bool"))
	case protoreflect.Int32Kind:
		return protoreflect.ValueOf(rapid.Int32().Draw(t, "int32"))
	case protoreflect.Int64Kind:
		return protoreflect.ValueOf(rapid.Int64().Draw(t, "int64"))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(rapid.Float64().Draw(t, "double"))
	case protoreflect.EnumKind:
		return protoreflect.ValueOf(protoreflect.EnumNumber(rapid.Int32Range(0, 2).Draw(t, "enum")))
	}
	t.Fatalf("add a generator for %s", field.Kind())
	return empty
}

func TestTheGeneratedCodeAgreesWithProto(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawMessage(t)
		if _, ok := want.(interface{ UnmarshalVT([]byte) error }); !ok {
			t.Fatal("the message has no generated code, so this test compares nothing")
		}
		encoded, err := wire.Encode(want)
		got := want.ProtoReflect().New().Interface()
		if err != nil || proto.Unmarshal(encoded, got) != nil || !proto.Equal(got, want) {
			t.Fatalf("Encode of %v gave %v, %v", want, got, err)
		}
		if got := wire.Size(want); got != len(encoded) {
			t.Fatalf("Size of %v gave %d, want %d", want, got, len(encoded))
		}
		marshaled, err := proto.Marshal(want)
		got = want.ProtoReflect().New().Interface()
		if err != nil || wire.Decode(marshaled, got) != nil || !proto.Equal(got, want) {
			t.Fatalf("Decode of %v gave %v, %v", want, got, err)
		}
	})
}

// A request may be cut short, or hold a field twice. Both decoders must then refuse it, or give the same message.
func TestTheDecodersAgreeOnUnusualBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := drawMessage(t)
		second := first.ProtoReflect().New()
		fill(t, second, 6)
		firstBytes, _ := proto.Marshal(first)
		secondBytes, _ := proto.Marshal(second.Interface())
		data := slices.Concat(firstBytes, secondBytes)
		data = data[:len(data)-rapid.IntRange(0, min(2, len(data))).Draw(t, "cut")]

		want, got := second.New().Interface(), second.New().Interface()
		wantErr, gotErr := proto.Unmarshal(data, want), wire.Decode(data, got)
		if (wantErr == nil) != (gotErr == nil) || wantErr == nil && !proto.Equal(got, want) {
			t.Fatalf("%x: got %v, %v; want %v, %v", data, got, gotErr, want, wantErr)
		}
	})
}

func TestInspectRefusesTheTextThatDecodeAccepts(t *testing.T) {
	data, err := wire.Encode(&umpirev1.SplitReplicasRequest{Subject: "\xff"})
	must(t, err)
	req := &umpirev1.SplitReplicasRequest{}
	must(t, wire.Decode(data, req))
	wantRefusal(t, "subject", wire.Inspect(req, wire.Bounds{TextBytes: math.MaxInt}), "subject INVALID_FIELD")
}

func TestDecodeBoundsNesting(t *testing.T) {
	value := structpb.NewNullValue()
	for range 2000 {
		value = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{value}})
	}
	data, err := proto.Marshal(&umpirev1.Patch{Value: value})
	must(t, err)
	wantRefusal(t, "a deep value", wire.Decode(data, &umpirev1.Patch{}), "INVALID_FIELD")
}
