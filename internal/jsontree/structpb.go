package jsontree

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"
)

// minRounded is the smallest magnitude at which a float64 may be a rounded integer.
const minRounded = 1 << 53

// ErrRounded is returned for a number that a protobuf Value may not hold exactly.
var ErrRounded = errors.New("a number of magnitude 2^53 or more, which a protobuf Struct may round")

// FromValue reads a protobuf Value that nests at most maxDepth deep. Keys come out sorted.
func FromValue(v *structpb.Value, maxDepth int) (*Node, error) {
	text, err := appendValue(nil, v, maxDepth)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(text) {
		return nil, errNotUTF8
	}
	return newShared(string(text)), nil
}

func appendValue(out []byte, v *structpb.Value, maxDepth int) ([]byte, error) {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_NullValue:
		return append(out, "null"...), nil
	case *structpb.Value_BoolValue:
		return strconv.AppendBool(out, kind.BoolValue), nil
	case *structpb.Value_StringValue:
		return appendQuoted(out, kind.StringValue), nil
	case *structpb.Value_NumberValue:
		return appendNumber(out, kind.NumberValue)
	case *structpb.Value_ListValue:
		return appendArray(out, kind.ListValue.GetValues(), maxDepth)
	case *structpb.Value_StructValue:
		return appendObject(out, kind.StructValue.GetFields(), maxDepth)
	default:
		return nil, errors.New("holds a Value with no kind set")
	}
}

func appendArray(out []byte, elements []*structpb.Value, maxDepth int) (_ []byte, err error) {
	if maxDepth == 0 {
		return nil, ErrTooDeep
	}
	out = append(out, '[')
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		out, err = appendValue(out, element, maxDepth-1)
		if err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func appendObject(out []byte, members map[string]*structpb.Value, maxDepth int) (_ []byte, err error) {
	if maxDepth == 0 {
		return nil, ErrTooDeep
	}
	out = append(out, '{')
	for i, key := range slices.Sorted(maps.Keys(members)) {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendQuoted(out, key), ':')
		out, err = appendValue(out, members[key], maxDepth-1)
		if err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func appendNumber(out []byte, f float64) ([]byte, error) {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return nil, fmt.Errorf("holds %v, which JSON cannot express", f)
	case size >= minRounded:
		return nil, ErrRounded
	case size != 0 && size < 1e-6:
		return strconv.AppendFloat(out, f, 'e', -1, 64), nil
	}
	return strconv.AppendFloat(out, f, 'f', -1, 64), nil
}

// appendQuoted writes a JSON string, without the escaping of HTML that encoding/json adds.
func appendQuoted(out []byte, s string) []byte {
	out = append(out, '"')
	for i := range len(s) {
		switch b := s[i]; {
		case b == '"' || b == '\\':
			out = append(out, '\\', b)
		case b == '\n':
			out = append(out, `\n`...)
		case b < ' ':
			out = fmt.Appendf(out, `\u%04x`, b)
		default:
			out = append(out, b)
		}
	}
	return append(out, '"')
}

// Value converts the node to a protobuf Value. A node that drafts share is converted once,
// so their results share memory too. Do not change the result.
func (n *Node) Value() (*structpb.Value, error) {
	if n.value != nil {
		return n.value, nil
	}
	v, err := n.toValue()
	if n.isShared() {
		n.value = v
	}
	return v, err
}

func (n *Node) toValue() (*structpb.Value, error) {
	switch n.firstByte {
	case 'n':
		return structpb.NewNullValue(), nil
	case 't', 'f':
		return structpb.NewBoolValue(n.firstByte == 't'), nil
	case '"':
		return structpb.NewStringValue(unquote(n.text)), nil
	case '[':
		list := &structpb.ListValue{}
		for _, element := range n.All() {
			v, err := element.Value()
			if err != nil {
				return nil, err
			}
			list.Values = append(list.Values, v)
		}
		return structpb.NewListValue(list), nil
	case '{':
		n.parseChildren()
		fields := make(map[string]*structpb.Value, len(n.children))
		for key, member := range n.All() {
			v, err := member.Value()
			if err != nil {
				return nil, err
			}
			fields[key] = v
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields}), nil
	}
	f, err := strconv.ParseFloat(n.text, 64)
	if err != nil || math.Abs(f) >= minRounded {
		return nil, ErrRounded
	}
	return structpb.NewNumberValue(f), nil
}
