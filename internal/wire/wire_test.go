package wire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/umpire/umpire/internal/refusal"
)

// treeSchema has shapes that the API may gain: recursion, a nested oneof, and maps of every sort.
const treeSchema = `
name: "tree.proto" package: "test" syntax: "proto3"
enum_type {
  name: "Colour"
  value {name: "COLOUR_UNSPECIFIED" number: 0} value {name: "RED" number: 1} value {name: "GREEN" number: 2}
}
message_type {
  name: "Choice"
  oneof_decl {name: "how"}
  field {name: "even" number: 1 type_name: "Tree" oneof_index: 0}
  field {name: "by_weight" number: 2 type_name: "Tree" oneof_index: 0}
}
message_type {
  name: "Tree"
  field {name: "name" number: 1 type: TYPE_STRING}
  field {name: "children" number: 2 label: LABEL_REPEATED type_name: "Tree"}
  field {name: "choice" number: 3 type_name: "Choice"}
  field {name: "amounts" number: 4 label: LABEL_REPEATED type_name: "AmountsEntry"}
  field {name: "named" number: 5 label: LABEL_REPEATED type_name: "NamedEntry"}
  field {name: "colours" number: 6 label: LABEL_REPEATED type_name: "ColoursEntry"}
  field {name: "sizes" number: 7 label: LABEL_REPEATED type: TYPE_INT32}
  nested_type {
    name: "AmountsEntry" options {map_entry: true}
    field {name: "key" number: 1 type: TYPE_STRING} field {name: "value" number: 2 type: TYPE_INT64}
  }
  nested_type {
    name: "NamedEntry" options {map_entry: true}
    field {name: "key" number: 1 type: TYPE_STRING} field {name: "value" number: 2 type_name: "Tree"}
  }
  nested_type {
    name: "ColoursEntry" options {map_entry: true}
    field {name: "key" number: 1 type: TYPE_INT32} field {name: "value" number: 2 type_name: "Colour"}
  }
}`

// newTree makes a message of treeSchema from protobuf's text form.
func newTree(t *testing.T, text string) proto.Message {
	t.Helper()
	schema := &descriptorpb.FileDescriptorProto{}
	must(t, prototext.Unmarshal([]byte(treeSchema), schema))
	file, err := protodesc.NewFile(schema, nil)
	must(t, err)
	tree := dynamicpb.NewMessage(file.Messages().ByName("Tree"))
	must(t, prototext.Unmarshal([]byte(text), tree))
	return tree
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantRefusal compares an error with lines "PATH CODE SUGGESTION", or with the name of a limit.
func wantRefusal(t *testing.T, input string, err error, want ...string) {
	t.Helper()
	var got []string
	if err != nil {
		refused := refusal.From(err)
		for _, field := range refused.Fields {
			got = append(got, strings.TrimSpace(fmt.Sprint(field.Path, " ", field.Code, " ", field.Suggestion)))
		}
		if len(refused.Fields) == 0 {
			got = append(got, refused.Metadata["limit"])
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%.100s gave %v (-want +got):\n%s", input, err, diff)
	}
}
