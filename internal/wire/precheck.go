package wire

// Inspect reads a message through protoreflect, which is slow for a batch of small decisions. Nearly every request
// is valid, and the generated isClearlyValid shows that without reflection. These are the tests that it calls.

import (
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"
)

func (b Bounds) allowsLength(length int) bool { return length <= b.Items }

func (b Bounds) allowsText(text, field string) bool {
	return text == "" || (len(text) <= b.TextBytes || slices.Contains(freeText, field)) && utf8.ValidString(text)
}

func isKnownValue(value protoreflect.Enum) bool {
	return value.Descriptor().Values().ByNumber(value.Number()) != nil
}
