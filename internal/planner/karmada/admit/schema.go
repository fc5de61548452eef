package admit

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// schema is what a CRD says about one value.
type schema struct {
	// zero is the JSON of the Go zero value, or "" if that is null.
	zero string
	// read checks a value that is not null. It returns the JSON to store, or "" for a value of the wrong type.
	read func(reader, *jsontree.Node, fieldpath.Path) string
}

// member is one field of an object.
type member struct {
	name string
	*schema
	isRequired bool
	// byDefault is the string that an absent field gets, or "".
	byDefault string
}

func optional(name string, s *schema) member { return member{name: name, schema: s} }
func required(name string, s *schema) member { return member{name: name, schema: s, isRequired: true} }

func defaulted(name string, s *schema, value string) member {
	return member{name: name, schema: s, byDefault: value}
}

// reader checks values against their schemas.
type reader struct {
	refused, pruned *refusal.Fields
	// hasMutatingWebhook says that the object goes through Karmada's Go types before the schema is checked.
	// That gives a zero value to a missing required field and to a null in a list, and removes empty optional fields.
	hasMutatingWebhook bool
}

// member returns the JSON to store for a field, or "" for none. The API server removes a field that is null.
func (r reader) member(m member, node *jsontree.Node, path fieldpath.Path) string {
	switch {
	case node.IsNull() && m.isRequired:
		text, ok := r.zeroOf(m.schema)
		if !ok {
			r.refused.Missing(path, "")
		}
		return text
	case node.IsNull() && m.byDefault != "":
		return jsontree.String(m.byDefault).String()
	case node.IsNull():
		return ""
	}
	mayBeRemoved := r.hasMutatingWebhook && !m.isRequired
	if mayBeRemoved && m.zero == `""` && node.String() == `""` {
		return m.zero // it is kept here, because the webhook sees it in place of the default
	}
	text := m.read(r, node, path)
	if mayBeRemoved && m.schema != anyValue && text == "[]" {
		return ""
	}
	return text
}

// zeroOf returns what the mutating webhook writes for no value, and whether the schema accepts that.
func (r reader) zeroOf(s *schema) (text string, ok bool) {
	zero, err := jsontree.Parse(s.zero, 1)
	if err != nil {
		return "", false
	}
	r.refused = &refusal.Fields{}
	text = s.read(r, zero, nil)
	return text, r.hasMutatingWebhook && len(r.refused.List()) == 0
}

func object(members ...member) *schema {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.name
	}
	return &schema{"{}", func(r reader, node *jsontree.Node, path fieldpath.Path) string {
		if !node.IsObject() {
			r.refused.Addf(path, "must be an object")
			return ""
		}
		for name := range node.All() {
			if !slices.Contains(names, name) {
				r.pruned.Unknown(path, name, names)
			}
		}
		var parts []string
		for _, m := range members {
			parts = appendEntry(parts, m.name, r.member(m, node.Get(m.name), path.Field(m.name)))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}}
}

func appendEntry(parts []string, key, value string) []string {
	if value == "" {
		return parts
	}
	return append(parts, jsontree.String(key).String()+":"+value)
}

func listOf(element *schema) *schema {
	return &schema{"", func(r reader, node *jsontree.Node, path fieldpath.Path) string {
		if !node.IsArray() {
			r.refused.Addf(path, "must be a list")
			return ""
		}
		var parts []string
		for i, e := range node.Children() {
			parts = append(parts, r.element(element, e, path.Index(i)))
		}
		return "[" + strings.Join(parts, ",") + "]"
	}}
}

// element never returns "", so that the later elements keep their indexes.
func (r reader) element(s *schema, node *jsontree.Node, path fieldpath.Path) string {
	zeroText := func() string {
		text, _ := r.zeroOf(s)
		return text
	}
	if node.IsNull() {
		if _, ok := r.zeroOf(s); !ok {
			r.refused.Addf(path, "must not be empty")
		}
		return zeroText()
	}
	if text := s.read(r, node, path); text != "" {
		return text
	}
	return zeroText()
}

// with returns a schema that also runs a check on each value of the right type.
func (s *schema) with(check func(bad *refusal.Fields, node *jsontree.Node, path fieldpath.Path)) *schema {
	return &schema{s.zero, func(r reader, node *jsontree.Node, path fieldpath.Path) string {
		before := len(r.refused.List())
		text := s.read(r, node, path)
		if len(r.refused.List()) == before {
			check(r.refused, node, path)
		}
		return text
	}}
}

func (s *schema) notEmpty() *schema {
	return s.with(func(bad *refusal.Fields, node *jsontree.Node, path fieldpath.Path) {
		if node.Size() == len("[]") {
			bad.Addf(path, "must not be empty")
		}
	})
}

func oneOf(allowed ...string) *schema {
	return text.with(func(bad *refusal.Fields, node *jsontree.Node, path fieldpath.Path) {
		value, _ := node.Text()
		bad.CheckOneOf(path, value, allowed...)
	})
}

func textUpTo(limit int) *schema {
	return text.with(func(bad *refusal.Fields, node *jsontree.Node, path fieldpath.Path) {
		value, _ := node.Text()
		if length := utf8.RuneCountInString(value); length > limit {
			bad.Addf(path, "has %d characters, and the limit is %d", length, limit)
		}
	})
}

func integer(least, most int64) *schema {
	return &schema{"0", func(r reader, node *jsontree.Node, path fieldpath.Path) string {
		value, ok := wholeNumber(node.String())
		switch {
		case !ok:
			r.refused.Addf(path, "must be a whole number that is in range, without quotes")
		case value < least:
			r.refused.Addf(path, "is %d, but must be at least %d", value, least)
		case value > most:
			r.refused.Addf(path, "is %d, but must be at most %d", value, most)
		default:
			return strconv.FormatInt(value, 10)
		}
		return ""
	}}
}

// wholeNumber accepts 2.0 and 2e1 too, as the API server does.
func wholeNumber(text string) (value int64, ok bool) {
	value, err := strconv.ParseInt(text, 10, 64)
	if err == nil {
		return value, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return int64(f), err == nil && f == math.Trunc(f) && math.Abs(f) < math.MaxInt64
}

var (
	anyInt32 = integer(math.MinInt32, math.MaxInt32)
	anyInt64 = integer(math.MinInt64, math.MaxInt64)
	texts    = listOf(text)

	anyValue = &schema{"", func(_ reader, node *jsontree.Node, _ fieldpath.Path) string { return node.String() }}

	boolean = &schema{"false", func(r reader, node *jsontree.Node, path fieldpath.Path) string {
		if value := node.String(); value == "true" || value == "false" {
			return value
		}
		r.refused.Addf(path, "must be true or false")
		return ""
	}}

	text = &schema{`""`, func(r reader, node *jsontree.Node, path fieldpath.Path) string {
		if _, ok := node.Text(); ok {
			return node.String()
		}
		r.refused.Addf(path, "must be a string; put a number, true, false, yes or no in quotes")
		// A selector that lost its name would give the policy's error to resources that it is not for.
		return jsontree.String(node.String()).String()
	}}

	textMap = &schema{"", func(r reader, node *jsontree.Node, path fieldpath.Path) string {
		if !node.IsObject() {
			r.refused.Addf(path, "must be an object")
			return ""
		}
		var parts []string
		for key, value := range node.All() {
			if !value.IsNull() {
				parts = appendEntry(parts, key, text.read(r, value, path.Field(prose.Clip(key))))
			}
		}
		return "{" + strings.Join(parts, ",") + "}"
	}}
)
