package refusal

import (
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
)

const (
	// maxFields keeps a status within what gRPC clients accept in a trailer.
	maxFields = 1000
	// namedFields is how many the message names; the details hold the rest.
	namedFields = 5
)

// Fields collects bad fields, so that a caller learns of all of them at once.
// The zero value is ready to use.
type Fields struct {
	list  []Field
	count int
}

// Addf records that the field at path is bad.
func (f *Fields) Addf(path, format string, args ...any) {
	if f.count++; len(f.list) < maxFields {
		f.list = append(f.list, Field{path, fmt.Sprintf(format, args...)})
	}
}

// Err is nil if no field is bad, and else an INVALID_ARGUMENT refusal.
func (f *Fields) Err() error {
	if f.count == 0 {
		return nil
	}
	var parts []string
	for _, field := range f.list[:min(len(f.list), namedFields)] {
		parts = append(parts, field.String())
	}
	if more := f.count - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return &Error{Code: codes.InvalidArgument, Reason: ReasonInvalid, Message: strings.Join(parts, "; "), Fields: f.list}
}

// Invalid refuses a request for one bad field.
func Invalid(path, format string, args ...any) error {
	var f Fields
	f.Addf(path, format, args...)
	return f.Err()
}

// Join adds to first, which came from reading a request, the bad fields of
// second, which came from deciding what could be read. It leaves out those that
// only follow from the first: a field that was unreadable is also missing.
func Join(first, second error) error {
	if second == nil {
		return first
	}
	read, decided := From(first), From(second)
	if read.Code != codes.InvalidArgument || decided.Code != codes.InvalidArgument {
		return first
	}
	var all Fields
	unread := map[string]bool{}
	for _, f := range read.Fields {
		all.Addf(f.Path, "%s", f.Cause)
		unread[f.Path] = true
		if _, meant, ok := strings.Cut(f.Cause, "did you mean "); ok {
			unread[f.Path[:strings.LastIndexByte(f.Path, '.')+1]+strings.Trim(meant, `"?`)] = true
		}
	}
	for _, f := range decided.Fields {
		if !within(unread, f.Path) {
			all.Addf(f.Path, "%s", f.Cause)
		}
	}
	return all.Err()
}

// within reports whether path, or a field that holds it, is in the set.
func within(set map[string]bool, path string) bool {
	for !set[path] {
		if path == "" {
			return false
		}
		path = path[:max(0, strings.LastIndexAny(path, ".["))]
	}
	return true
}

// At is the path of a field of a list's element, such as targets[2].name.
func At(list string, index int, field string) string {
	if field == "" {
		return fmt.Sprintf("%s[%d]", list, index)
	}
	return fmt.Sprintf("%s[%d].%s", list, index, field)
}
