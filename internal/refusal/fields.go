package refusal

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
)

const (
	// maxFields keeps a status within what gRPC clients accept in a trailer.
	maxFields = 1000
	// maxFieldsInMessage is how many fields the message names. The details hold all of them.
	maxFieldsInMessage = 5
)

// Field is one bad field.
type Field struct {
	// Path is empty if the problem is with the whole request.
	Path fieldpath.Path
	Code notes.Code
	// Cause says what is wrong, for people. It follows the path, as in "must not be negative".
	Cause string
	// Suggestion is the name or value that the caller probably meant, or "".
	Suggestion string
}

func (f Field) String() string {
	if len(f.Path) == 0 {
		return f.Cause
	}
	return f.Path.String() + ": " + f.Cause
}

// Fields collects bad fields, so that a caller learns of all of them at once.
// The zero value is ready to use.
type Fields struct {
	list  []Field
	count int
}

// Add records a bad field.
func (f *Fields) Add(field Field) {
	f.count++
	if len(f.list) < maxFields {
		f.list = append(f.list, field)
	}
}

// Addf records that the field at path has a value that is not allowed.
func (f *Fields) Addf(path fieldpath.Path, format string, args ...any) {
	f.Add(Field{Path: path, Code: InvalidField, Cause: fmt.Sprintf(format, args...)})
}

// Missing records that a required field is absent. The cause starts with "is required", and the detail
// follows it, as in " with heldFor".
func (f *Fields) Missing(path fieldpath.Path, detail string) {
	f.Add(Field{Path: path, Code: MissingField, Cause: "is required" + detail})
}

// Unknown records that the object at parent has a field whose name is not one of the known names.
func (f *Fields) Unknown(parent fieldpath.Path, name string, known []string) {
	hint, suggestion := prose.Suggest(name, known)
	path := parent.Field(prose.Clip(name))
	f.Add(Field{Path: path, Code: UnknownField, Cause: "unknown field; " + hint, Suggestion: suggestion})
}

// CheckOneOf records a bad field unless the value is one of the allowed words. It reports whether it is.
func (f *Fields) CheckOneOf(path fieldpath.Path, value string, allowed ...string) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	hint, suggestion := prose.Suggest(value, allowed)
	cause := fmt.Sprintf("unknown value %s; %s", prose.Quote(value), hint)
	f.Add(Field{Path: path, Code: UnknownValue, Cause: cause, Suggestion: suggestion})
	return false
}

// BadTime is the cause for a timestamp that fails ValidTime.
const BadTime = "must be a time between the years 1 and 9999"

// ValidTime reports whether a timestamp is absent, or is one that JSON can hold.
func ValidTime(t *timestamppb.Timestamp) bool { return t == nil || t.IsValid() }

// UniqueNames checks that each element of a list has a name in the given field, and that no two are equal.
func UniqueNames[T any](bad *Fields, list fieldpath.Path, field string, items []T, nameOf func(T) string) {
	firstUse := make(map[string]int, len(items))
	for i, item := range slices.Backward(items) {
		firstUse[nameOf(item)] = i
	}
	if _, hasEmpty := firstUse[""]; !hasEmpty && len(firstUse) == len(items) {
		return
	}
	for i, item := range items {
		name := nameOf(item)
		switch first := firstUse[name]; {
		case name == "":
			bad.Missing(list.Index(i).Field(field), "")
		case first != i:
			cause := fmt.Sprintf("%s is already used by %s", prose.Quote(name), list.Index(first))
			bad.Add(Field{Path: list.Index(i).Field(field), Code: DuplicateValue, Cause: cause})
		}
	}
}

// List returns the bad fields in the order that they were recorded.
func (f *Fields) List() []Field { return f.list }

// Err is nil if no field is bad. Otherwise it is an INVALID_ARGUMENT refusal.
func (f *Fields) Err() error {
	if f.count == 0 {
		return nil
	}
	var parts []string
	for _, field := range f.list[:min(len(f.list), maxFieldsInMessage)] {
		parts = append(parts, field.String())
	}
	if more := f.count - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return &Error{Code: codes.InvalidArgument, Reason: ReasonInvalid, Message: strings.Join(parts, "; "), Fields: f.list}
}

// Invalid refuses a request for one bad field. With a nil path it refuses the request as a whole.
func Invalid(path fieldpath.Path, format string, args ...any) error {
	var f Fields
	f.Addf(path, format, args...)
	return f.Err()
}

// Join makes one refusal from the error of decoding a request and the error of deciding the part that
// was decoded. It leaves out a bad field that only follows from another: a mistyped field is also missing.
func Join(decodeErr, decideErr error) error {
	if decideErr == nil {
		return decodeErr
	}
	first, second := From(decodeErr), From(decideErr)
	if first.Code != codes.InvalidArgument || second.Code != codes.InvalidArgument {
		return decodeErr
	}
	var all Fields
	undecoded := map[string]bool{}
	for _, field := range first.Fields {
		all.Add(field)
		undecoded[field.Path.String()] = true
		if field.Code == UnknownField && field.Suggestion != "" {
			undecoded[field.Path.Parent().Field(field.Suggestion).String()] = true
		}
	}
	for _, field := range second.Fields {
		if !isWithin(field.Path, undecoded) {
			all.Add(field)
		}
	}
	return all.Err()
}

// isWithin reports whether the set has the path or one of its parents.
func isWithin(path fieldpath.Path, set map[string]bool) bool {
	for length := range len(path) + 1 {
		if set[path[:length].String()] {
			return true
		}
	}
	return false
}
