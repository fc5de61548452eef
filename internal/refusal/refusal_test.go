package refusal

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/fieldpath"
)

var targets = fieldpath.New("targets")

func TestARefusalIsTheSameAfterEachConversion(t *testing.T) {
	var bad Fields
	bad.Unknown(targets.Index(0), "wieght", []string{"name", "weight"})
	bad.CheckOneOf(fieldpath.New("op"), "ad", "add", "remove")
	bad.Missing(fieldpath.New("now"), " with heldFor")
	UniqueNames(&bad, targets, "name", []string{"a", "", "a"}, func(name string) string { return name })
	want := []Field{
		{targets.Index(0).Field("wieght"), UnknownField, `unknown field; did you mean "weight"?`, "weight"},
		{fieldpath.New("op"), UnknownValue, `unknown value "ad"; did you mean "add"?`, "add"},
		{fieldpath.New("now"), MissingField, "is required with heldFor", ""},
		{targets.Index(1).Field("name"), MissingField, "is required", ""},
		{targets.Index(2).Field("name"), DuplicateValue, `"a" is already used by targets[0]`, ""},
	}
	if diff := cmp.Diff(want, bad.List()); diff != "" {
		t.Fatal(diff)
	}
	for _, refused := range []*Error{From(bad.Err()), Limit("max-items", 3, "too many"), Insufficient(2, "no room")} {
		if diff := cmp.Diff(refused, From(refused.GRPCStatus().Err())); diff != "" {
			t.Errorf("through a status: %s", diff)
		}
		if diff := cmp.Diff(refused, FromMessage(refused.AsMessage())); diff != "" {
			t.Errorf("through a message: %s", diff)
		}
	}
}

func TestJoinLeavesOutFieldsThatOnlyFollowFromADecodeError(t *testing.T) {
	var decoding, deciding Fields
	decoding.Add(Field{Path: fieldpath.New("replica"), Code: UnknownField, Cause: "any words", Suggestion: "replicas"})
	decoding.Addf(targets.Index(1), "must be an object")
	deciding.Missing(fieldpath.New("replicas"), "")
	deciding.Missing(targets.Index(1).Field("name"), "")
	deciding.Missing(targets.Index(10).Field("name"), "")
	want := "replica: any words; targets[1]: must be an object; targets[10].name: is required"
	if got := Join(decoding.Err(), deciding.Err()).Error(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestManyBadFieldsAreCounted(t *testing.T) {
	var bad Fields
	for i := range maxFields + 500 {
		bad.Addf(targets.Index(i), "x")
	}
	refused := From(bad.Err())
	want := "targets[0]: x; targets[1]: x; targets[2]: x; targets[3]: x; targets[4]: x; and 1495 more"
	if len(refused.Fields) != maxFields || refused.Message != want {
		t.Errorf("got %d fields and %q", len(refused.Fields), refused.Message)
	}
}

func TestInvalidBytesKeepTheDetails(t *testing.T) {
	got := From(From(Invalid(fieldpath.New("a\xff"), "is \xff")).GRPCStatus().Err())
	if len(got.Fields) != 1 || got.Fields[0].String() != "a\uFFFD: is \uFFFD" {
		t.Errorf("got %+v", got)
	}
}

func TestAContextErrorKeepsItsCode(t *testing.T) {
	got := From(fmt.Errorf("reading: %w", context.DeadlineExceeded))
	if got.Code != codes.DeadlineExceeded || got.Reason != "" {
		t.Errorf("got %+v", got)
	}
}
