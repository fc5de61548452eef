// Package notes makes warnings, errors and the steps of explanations.
package notes

import (
	"fmt"

	"github.com/umpire/umpire/internal/fieldpath"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Code says what a note, a bad field or a refusal means. Programs match on it, so its spelling never changes.
//
// Declare each code as a constant with a comment, in the file codes.go of the package that gives it.
// A test writes docs/codes.md from those comments, and fails on a code that is not a constant.
type Code string

// Is reports whether the note has this code.
func (c Code) Is(note *umpirev1.Note) bool { return note.GetCode() == string(c) }

// New makes a note.
func New(code Code, target, message string) *umpirev1.Note {
	return &umpirev1.Note{Code: string(code), Target: target, Message: message}
}

// Newf makes a note with a formatted message.
func Newf(code Code, target, format string, args ...any) *umpirev1.Note {
	return New(code, target, fmt.Sprintf(format, args...))
}

// WithField sets the field that a note is about, unless the path is empty. It returns the note.
func WithField(note *umpirev1.Note, path fieldpath.Path) *umpirev1.Note {
	if len(path) > 0 {
		note.Field = new(path.String())
	}
	return note
}

// WithSuggestion sets the name or value to use instead, unless it is empty. It returns the note.
func WithSuggestion(note *umpirev1.Note, suggestion string) *umpirev1.Note {
	if suggestion != "" {
		note.Suggestion = &suggestion
	}
	return note
}

// InFilef makes a note about a line of a file. Its message starts with "FILE:LINE: ".
func InFilef(code Code, target, file string, line int, format string, args ...any) *umpirev1.Note {
	note := Newf(code, target, "%s:%d: %s", file, line, fmt.Sprintf(format, args...))
	note.Source = &umpirev1.Source{File: file, Line: int32(line)}
	return note
}

// Log holds the notes of one decision, in the order that they were made.
type Log struct {
	// Explaining says whether the caller asked why. Test it before you call
	// Explainf, so that the arguments cost nothing when nobody asked.
	Explaining  bool
	Warnings    []*umpirev1.Note
	Explanation []*umpirev1.Note
}

// Warn adds warnings.
func (l *Log) Warn(warnings ...*umpirev1.Note) { l.Warnings = append(l.Warnings, warnings...) }

// Warnf adds a warning.
func (l *Log) Warnf(code Code, target, format string, args ...any) {
	l.Warn(Newf(code, target, format, args...))
}

// Explainf adds a step to the explanation, if the caller asked for one.
func (l *Log) Explainf(code Code, target, format string, args ...any) {
	if l.Explaining {
		l.Explanation = append(l.Explanation, Newf(code, target, format, args...))
	}
}
