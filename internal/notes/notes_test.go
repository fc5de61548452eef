package notes

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/fieldpath"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const example Code = "EXAMPLE"

func TestANoteCarriesItsPartsAsData(t *testing.T) {
	got := InFilef(example, "web", "a.yaml", 3, "%s is unknown.", "replica")
	WithField(got, fieldpath.New("spec", "replica"))
	WithSuggestion(got, "replicas")
	want := &umpirev1.Note{
		Code: "EXAMPLE", Target: "web", Message: "a.yaml:3: replica is unknown.",
		Field: new("spec.replica"), Suggestion: new("replicas"), Source: &umpirev1.Source{File: "a.yaml", Line: 3},
	}
	if !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEmptyPartsStayAbsent(t *testing.T) {
	note := WithSuggestion(WithField(Newf(example, "", "Text."), nil), "")
	if note.Field != nil || note.Suggestion != nil {
		t.Errorf("got %v", note)
	}
}

func TestALogExplainsOnlyWhenAsked(t *testing.T) {
	for explaining, want := range map[bool]int{false: 0, true: 1} {
		log := Log{Explaining: explaining}
		log.Explainf(example, "", "Why.")
		log.Warnf(example, "", "Look.")
		if len(log.Explanation) != want || len(log.Warnings) != 1 {
			t.Errorf("got %+v", log)
		}
	}
}
