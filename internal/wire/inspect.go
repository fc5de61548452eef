package wire

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// Bounds limits every list, map and name of a request.
type Bounds struct{ Items, TextBytes int }

// freeText lists the string fields that hold documents or prose. TextBytes does not apply to them.
var freeText = []string{"templateJson", "valueJson", "message", "content", "labelSelector"}

// Inspect refuses a message that is over the bounds, or has a string that is not UTF-8.
// It also refuses fields and enum values that this version does not know. Otherwise a server would
// ignore a newer client's strategy, and answer with another.
func Inspect(m proto.Message, bounds Bounds) error {
	if isClearlyValid(m, bounds) {
		return nil
	}
	return inspectEveryField(m, bounds)
}

func inspectEveryField(m proto.Message, bounds Bounds) error {
	in := inspector{bounds: bounds, path: make(fieldpath.Path, 0, 8)}
	in.checkMessage(m.ProtoReflect())
	if in.overLimit != nil {
		return in.overLimit
	}
	return in.bad.Err()
}

// checkedField is a field that Inspect must read. Its flags save calls of the descriptor on every request.
type checkedField struct {
	descriptor    protoreflect.FieldDescriptor
	name          string
	isList, isMap bool
	isFreeText    bool
	// valueKind is StringKind, EnumKind or MessageKind. It is 0 if the values need no check.
	valueKind protoreflect.Kind
}

// checkedFieldsCache maps a protoreflect.MessageDescriptor to its []checkedField.
var checkedFieldsCache sync.Map

// checkedFields leaves out numbers, booleans and well-known types, because protoreflect is slow to read a field.
func checkedFields(message protoreflect.MessageDescriptor) []checkedField {
	cached, _ := checkedFieldsCache.Load(message)
	fields, ok := cached.([]checkedField)
	if ok {
		return fields
	}
	for i := range message.Fields().Len() {
		d := message.Fields().Get(i)
		field := checkedField{
			descriptor: d, name: d.JSONName(), isList: d.IsList(), isMap: d.IsMap(),
			isFreeText: slices.Contains(freeText, d.JSONName()),
		}
		kind := valueField(d).Kind()
		if kind == protoreflect.StringKind || kind == protoreflect.EnumKind || nestedMessage(d) != nil {
			field.valueKind = kind
		}
		if field.valueKind != 0 || field.isList || field.isMap {
			fields = append(fields, field)
		}
	}
	checkedFieldsCache.Store(message, fields)
	return fields
}

type inspector struct {
	bounds Bounds
	// path leads to the value that is being checked. It changes in place, so an error takes a copy.
	path      fieldpath.Path
	bad       refusal.Fields
	overLimit *refusal.Error
}

func (in *inspector) enter(step fieldpath.Step) { in.path = append(in.path, step) }

func (in *inspector) leave() { in.path = in.path.Parent() }

func (in *inspector) checkMessage(m protoreflect.Message) {
	in.checkUnknownFields(m.GetUnknown())
	fields := checkedFields(m.Descriptor())
	for i := range fields {
		field := &fields[i]
		if in.overLimit != nil || !m.Has(field.descriptor) {
			continue
		}
		in.enter(fieldpath.Step{Kind: fieldpath.FieldStep, Name: field.name})
		value := m.Get(field.descriptor)
		switch {
		case field.isList:
			in.checkList(value.List(), field)
		case field.isMap:
			in.checkMap(value.Map(), field)
		default:
			in.checkValue(value, field)
		}
		in.leave()
	}
}

func (in *inspector) checkList(list protoreflect.List, field *checkedField) {
	in.checkLength(list.Len())
	for i := 0; i < list.Len() && in.overLimit == nil; i++ {
		in.enter(fieldpath.Step{Kind: fieldpath.IndexStep, Index: i})
		in.checkValue(list.Get(i), field)
		in.leave()
	}
}

// checkMap does not apply TextBytes to keys and string values, because an annotation can be long.
func (in *inspector) checkMap(entries protoreflect.Map, field *checkedField) {
	in.checkLength(entries.Len())
	isUTF8 := true
	var keys []protoreflect.MapKey
	for key, value := range entries.Range {
		isUTF8 = isUTF8 && utf8.ValidString(key.String())
		if field.valueKind == protoreflect.StringKind {
			isUTF8 = isUTF8 && utf8.ValidString(value.String())
		} else {
			keys = append(keys, key)
		}
	}
	if !isUTF8 {
		in.bad.Addf(slices.Clone(in.path), "is not valid UTF-8")
	}
	// The same request must always get the same error.
	slices.SortFunc(keys, func(a, b protoreflect.MapKey) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		in.enter(fieldpath.Step{Kind: fieldpath.KeyStep, Name: prose.Clip(key.String())})
		in.checkValue(entries.Get(key), field)
		in.leave()
	}
}

func (in *inspector) checkLength(length int) {
	if length > in.bounds.Items {
		in.overLimit = refusal.Limit("max-items", int64(in.bounds.Items), "%s has %d entries", in.path, length)
	}
}

func (in *inspector) checkValue(value protoreflect.Value, field *checkedField) {
	switch field.valueKind {
	case protoreflect.MessageKind:
		in.checkMessage(value.Message())
	case protoreflect.StringKind:
		text := value.String()
		if limit := in.bounds.TextBytes; len(text) > limit && !field.isFreeText {
			in.overLimit = refusal.Limit("max-name-bytes", int64(limit), "%s is %d bytes long", in.path, len(text))
		} else if !utf8.ValidString(text) {
			in.bad.Addf(slices.Clone(in.path), "is not valid UTF-8")
		}
	case protoreflect.EnumKind:
		if valueField(field.descriptor).Enum().Values().ByNumber(value.Enum()) == nil {
			cause := fmt.Sprintf("unknown enum number %d", value.Enum())
			in.bad.Add(refusal.Field{Path: slices.Clone(in.path), Code: refusal.UnknownValue, Cause: cause})
		}
	}
}

func (in *inspector) checkUnknownFields(data []byte) {
	var previous protowire.Number
	for len(data) > 0 {
		number, _, rest, ok := NextField(data)
		if !ok {
			in.bad.Addf(slices.Clone(in.path), "has malformed unknown fields")
			return
		}
		// The elements of an unknown list share one number, and get one error.
		if number != previous {
			in.bad.Add(refusal.Field{
				Path: in.path.Field(fmt.Sprint("#", number)), Code: refusal.UnknownField,
				Cause: fmt.Sprintf("unknown field number %d; the server may be older than the client", number),
			})
		}
		previous = number
		data = rest
	}
}
