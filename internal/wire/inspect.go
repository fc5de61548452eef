package wire

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/refusal"
)

// Bounds is the most that any list or name of a request may hold.
type Bounds struct{ Items, TextBytes int }

// freeText is the string fields that hold documents and prose rather than names.
var freeText = map[string]bool{"templateJson": true, "valueJson": true, "message": true, "content": true, "labelSelector": true}

// Inspect refuses a message that is past the bounds, or that has fields this
// version does not know: dropping a newer client's strategy would answer with another.
//
// It runs on every request, so it walks the generated structs with cached
// layouts, which is several times faster than protoreflect.
func Inspect(m proto.Message, bounds Bounds) error {
	w := walker{bounds: bounds}
	if v := reflect.ValueOf(m); !v.IsNil() {
		w.message(v.Elem(), layoutOf(v.Type().Elem()), nil)
	}
	if w.overLimit != nil {
		return w.overLimit
	}
	return w.bad.Err()
}

// layout is the fields of a generated struct that need a look.
type layout struct {
	unknown int // the place of the unknown fields, or -1 in a oneof's wrapper
	fields  []fieldLayout
}

type fieldLayout struct {
	index int
	name  string
	inner *layout // of a message, or a list's messages
	enum  protoreflect.EnumValueDescriptors
	free  bool
}

var layouts sync.Map // reflect.Type → *layout

func layoutOf(t reflect.Type) *layout {
	if cached, ok := layouts.Load(t); ok {
		if l, ok := cached.(*layout); ok {
			return l
		}
	}
	l := &layout{unknown: -1}
	for i := range t.NumField() {
		if field := t.Field(i); field.Name == "unknownFields" {
			l.unknown = i
		} else if f, ok := fieldLayoutOf(field); ok {
			l.fields = append(l.fields, f)
		}
	}
	layouts.Store(t, l)
	return l
}

func fieldLayoutOf(field reflect.StructField) (f fieldLayout, needed bool) {
	if !field.IsExported() {
		return f, false
	}
	f.index = field.Index[0]
	for part := range strings.SplitSeq(field.Tag.Get("protobuf"), ",") {
		if key, name, _ := strings.Cut(part, "="); key == "name" || key == "json" {
			f.name = name
		}
	}
	f.free = freeText[f.name]
	t := field.Type
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if enum, ok := reflect.TypeAssert[protoreflect.Enum](reflect.Zero(t)); ok {
		f.enum = enum.Descriptor().Values()
		return f, true
	}
	switch t.Kind() {
	case reflect.Struct:
		// The well-known types never gain fields, and Struct's depth is bounded where it is read.
		if strings.Contains(t.PkgPath(), "/types/known/") {
			return f, false
		}
		f.inner = layoutOf(t)
		return f, true
	case reflect.String, reflect.Map, reflect.Interface:
		return f, true
	default:
		return f, false
	}
}

// step is one link of a field's path, which is spelt out only for an error.
type step struct {
	above *step
	name  string
	index int // used if name is empty
}

func (s *step) String() string {
	switch {
	case s == nil:
		return ""
	case s.name == "":
		return fmt.Sprintf("%s[%d]", s.above.String(), s.index)
	}
	return join(s.above.String(), strings.Clone(s.name))
}

type walker struct {
	bounds    Bounds
	bad       refusal.Fields
	overLimit error
}

func (w *walker) message(v reflect.Value, l *layout, at *step) {
	if l.unknown >= 0 && v.Field(l.unknown).Len() > 0 {
		w.unknown(v.Field(l.unknown).Bytes(), at)
	}
	here := step{above: at}
	for i := range l.fields {
		f := &l.fields[i]
		if field := v.Field(f.index); field.Kind() != reflect.Interface {
			here.name = f.name
			w.value(field, f, &here)
		} else if !field.IsNil() && !field.Elem().IsNil() {
			oneof := field.Elem().Elem()
			w.message(oneof, layoutOf(oneof.Type()), at)
		}
	}
}

func (w *walker) value(v reflect.Value, f *fieldLayout, at *step) {
	switch v.Kind() {
	case reflect.String:
		if v.Len() > w.bounds.TextBytes && !f.free {
			w.overLimit = refusal.Limit("max-name-bytes", int64(w.bounds.TextBytes), "%s is %d bytes long", at.String(), v.Len())
		} else if !utf8.ValidString(v.String()) {
			w.bad.Addf(fieldpath.Parse(at.String()), "is not valid UTF-8")
		}
	case reflect.Pointer:
		if !v.IsNil() {
			w.value(v.Elem(), f, at)
		}
	case reflect.Struct:
		w.message(v, f.inner, at)
	case reflect.Slice, reflect.Map:
		if v.Len() > w.bounds.Items {
			w.overLimit = refusal.Limit("max-items", int64(w.bounds.Items), "%s has %d entries", at.String(), v.Len())
		}
		if v.Kind() == reflect.Map && v.Len() > 0 {
			labels, _ := reflect.TypeAssert[map[string]string](v)
			for key, value := range labels {
				if !utf8.ValidString(key) || !utf8.ValidString(value) {
					w.bad.Addf(fieldpath.Parse(at.String()), "is not valid UTF-8")
					break
				}
			}
		}
		element := step{above: at}
		for ; v.Kind() == reflect.Slice && element.index < v.Len() && w.overLimit == nil; element.index++ {
			w.value(v.Index(element.index), f, &element)
		}
	default:
		if f.enum.ByNumber(protoreflect.EnumNumber(v.Int())) == nil {
			w.bad.Addf(fieldpath.Parse(at.String()), "unknown enum number %d", v.Int())
		}
	}
}

func (w *walker) unknown(raw []byte, at *step) {
	for last := protowire.Number(0); len(raw) > 0; {
		number, _, size := protowire.ConsumeField(raw)
		if size < 0 {
			w.bad.Addf(fieldpath.Parse(at.String()), "has malformed unknown fields")
			return
		}
		if number != last {
			w.bad.Add(refusal.Field{Path: fieldpath.Parse(join(at.String(), fmt.Sprintf("#%d", number))), Code: refusal.UnknownField, Cause: fmt.Sprintf("unknown field number %d; the server may be older than the client", number)})
		}
		last, raw = number, raw[size:]
	}
}
