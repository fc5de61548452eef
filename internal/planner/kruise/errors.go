package kruise

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func checkDNSLabel(path *field.Path, name string) field.ErrorList {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return field.ErrorList{field.Invalid(path, name,
			`must be a DNS label: 1 to 63 lower-case letters, digits and "-", with no "-" at either end`)}
	}
	return nil
}

// checkChoice also allows an empty value.
func checkChoice[T ~string](path *field.Path, value T, choices ...string) field.ErrorList {
	if value == "" {
		return nil
	}
	return checkRequiredChoice(path, value, choices...)
}

func checkRequiredChoice[T ~string](path *field.Path, value T, choices ...string) field.ErrorList {
	if slices.Contains(choices, string(value)) {
		return nil
	}
	return field.ErrorList{field.Invalid(path, string(value), "must be "+prose.Choices(choices))}
}

func refuse(path *field.Path, cause string) field.ErrorList {
	return field.ErrorList{field.Forbidden(path, cause)}
}

// sorted gives a fixed order to errors that come from a map.
func sorted(errs field.ErrorList) field.ErrorList {
	slices.SortFunc(errs, func(a, b *field.Error) int {
		return cmp.Or(strings.Compare(a.Field, b.Field), strings.Compare(causeOf(a), causeOf(b)))
	})
	return errs
}

func causeOf(err *field.Error) string {
	cause := cmp.Or(err.Detail, err.Type.String())
	if value := reflect.ValueOf(err.BadValue); err.Type == field.ErrorTypeInvalid && value.Kind() == reflect.String {
		return prose.Quote(value.String()) + ": " + cause
	}
	return cause
}

func pathOf(path *field.Path) fieldpath.Path { return fieldpath.Parse(path.String()) }

// firstError returns the first of the errors, or nil. The others become warnings, so that one plan shows them all.
func (u *unit) firstError(errs field.ErrorList, log *notes.Log) *umpirev1.Note {
	var first *umpirev1.Note
	for _, err := range errs {
		note := u.object.Invalidf(fieldpath.Parse(err.Field), "%s.", causeOf(err))
		if first == nil {
			first = note
		} else {
			log.Warn(note)
		}
	}
	return first
}
