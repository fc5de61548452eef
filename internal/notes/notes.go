// Package notes collects the warnings and the explanation of one decision.
package notes

import (
	"fmt"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Log holds a decision's notes in the order made.
type Log struct {
	// Explaining says whether the caller asked why. Test it before calling
	// Explainf, so that the arguments are not built for nothing.
	Explaining  bool
	Warnings    []*umpirev1.Note
	Explanation []*umpirev1.Note
}

// Newf makes a note.
func Newf(code, target, format string, args ...any) *umpirev1.Note {
	return &umpirev1.Note{Code: code, Target: target, Message: fmt.Sprintf(format, args...)}
}

// Warnf adds a warning.
func (l *Log) Warnf(code, target, format string, args ...any) {
	l.Warnings = append(l.Warnings, Newf(code, target, format, args...))
}

// Explainf adds a step to the explanation, if one was asked for.
func (l *Log) Explainf(code, target, format string, args ...any) {
	if l.Explaining {
		l.Explanation = append(l.Explanation, Newf(code, target, format, args...))
	}
}
