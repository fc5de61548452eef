package wire_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func TestDecodeJSONNamesEveryBadField(t *testing.T) {
	for text, want := range map[string][]string{
		"\uFEFF" + `{"name": "null", "choice": null, "children": null}`: nil,

		``:                              {"INVALID_FIELD"},
		`[]`:                            {"INVALID_FIELD"},
		`{"name": "a", "name": "b"}`:    {"INVALID_FIELD"},
		strings.Repeat(`{"a":`, 1001):   {"max-depth"},
		`{"naem": "a", "name": 1}`:      {"naem UNKNOWN_FIELD name", "name INVALID_FIELD"},
		`{"sizes": [1, "x", 3, 0.5]}`:   {"sizes[1] INVALID_FIELD", "sizes[3] INVALID_FIELD"},
		`{"children": {}, "named": []}`: {"children INVALID_FIELD", "named INVALID_FIELD"},
		`{"amounts": {"cpu": "much"}}`:  {`amounts["cpu"] INVALID_FIELD`},
		`{"colours": {"one": "RED"}}`:   {`colours["one"] INVALID_FIELD`},
		`{"colours": {"1": "GREN"}}`:    {`colours["1"] UNKNOWN_VALUE GREEN`},

		`{"named": {"a": {"children": [{}, {"size": 1}]}}}`: {`named["a"].children[1].size UNKNOWN_FIELD sizes`},
		`{"choice": {"even": {}, "by_weight": {}}}`:         {"choice.byWeight INVALID_FIELD"},
	} {
		wantRefusal(t, text, wire.DecodeJSON([]byte(text), newTree(t, "")), want...)
	}
}

func TestAOneofThatIsOnlyNullIsRefusedAtAnyDepth(t *testing.T) {
	for text, want := range map[string][]string{
		`{"choice": {"even": null, "byWeight": {}}}`:        nil,
		`{"choice": {"even": null}}`:                        {"choice.even INVALID_FIELD"},
		`{"children": [{}, {"choice": {"even": null}}]}`:    {"children[1].choice.even INVALID_FIELD"},
		`{"named": {"a": {"choice": {"by_weight": null}}}}`: {`named["a"].choice.byWeight INVALID_FIELD`},
	} {
		wantRefusal(t, text, wire.DecodeJSON([]byte(text), newTree(t, "")), want...)
	}
	// The field replicas is optional, which is not a choice.
	const split = `{"replicas": null, "even": null}`
	wantRefusal(t, split, wire.DecodeJSON([]byte(split), &umpirev1.SplitReplicasRequest{}), "even INVALID_FIELD")
}

func TestDecodeJSONKeepsTheGoodFields(t *testing.T) {
	got := newTree(t, "")
	const text = `{"name": "a", "sizes": [1, "x", 3], "children": [{"name": 1}, {"name": "b"}], "amounts": {"cpu": 2}}`
	wantRefusal(t, text, wire.DecodeJSON([]byte(text), got), "sizes[1] INVALID_FIELD", "children[0].name INVALID_FIELD")

	want := got.ProtoReflect().New().Interface()
	const good = `{"name": "a", "sizes": [1, 0, 3], "children": [{}, {"name": "b"}], "amounts": {"cpu": 2}}`
	must(t, wire.DecodeJSON([]byte(good), want))
	if !proto.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
