package jsontype

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/umpire/umpire/internal/jsontree"
)

type inline struct {
	Hidden int    `json:"name"`
	Zone   string `json:"zone,omitempty"`
}

type sample struct {
	*inline
	Name    *string           `json:"name"`
	Skipped string            `json:"-"`
	Items   []*inline         `json:"items"`
	ByKey   map[string]inline `json:"byKey"`
	Raw     json.RawMessage   `json:"raw"`
	Data    []byte            `json:"data"`
}

func TestFieldsKeepTheirOrderAndHideEmbeddedOnes(t *testing.T) {
	described := Of(reflect.TypeFor[*sample]())
	var names []string
	for _, field := range described.Fields {
		names = append(names, field.Name)
	}
	want := []string{"zone", "name", "items", "byKey", "raw", "data"}
	if !slices.Equal(names, want) {
		t.Errorf("fields = %v, want %v", names, want)
	}
	slices.Sort(want)
	if !slices.Equal(described.Names, want) {
		t.Errorf("names = %v, want %v", described.Names, want)
	}
	if got := described.Declared("name"); got != reflect.TypeFor[*string]() {
		t.Errorf("name is a %v, want the struct's own field", got)
	}
}

func TestWalkVisitsOnlyWhatIsDeclared(t *testing.T) {
	node, err := jsontree.Parse(`{"items":[{"zone":"a"},["b"]],"Name":"c","byKey":{"k":{"name":1}},`+
		`"raw":[1],"data":[1],"-":"d","zone":{"e":1}}`, 10)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	Value{Type: Of(reflect.TypeFor[sample]()), Node: node}.Walk(func(v Value) {
		got = append(got, v.Path.String())
	})
	want := []string{
		"", "items", "items[0]", "items[0].zone", "items[1]", "byKey", "byKey.k", "byKey.k.name", "raw", "data", "zone",
	}
	if !slices.Equal(got, want) {
		t.Errorf("visited %q, want %q", got, want)
	}
}
