// Package servicetest helps the tests of each decision to write a request and its answer as short text.
package servicetest

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// Parse fills the message from the inside of a YAML flow mapping, such as "replicas: 3, fill: {}".
func Parse[M proto.Message](t *testing.T, message M, fields string) M {
	t.Helper()
	text, err := yaml.YAMLToJSON([]byte("{" + fields + "}"))
	if err == nil {
		err = protojson.Unmarshal(text, message)
	}
	if err != nil {
		t.Fatalf("%s: %v", fields, err)
	}
	return message
}

// Notes writes the code, target, field and suggestion of each note, and leaves out the message.
func Notes(notes ...*umpirev1.Note) string {
	var lines []string
	for _, n := range notes {
		lines = append(lines, n.GetCode()+" "+n.GetTarget()+" "+n.GetField()+" "+n.GetSuggestion())
	}
	return join(lines)
}

// BadFields writes the code, path and suggestion of each bad field of a refusal.
func BadFields(err error) string {
	var lines []string
	for _, f := range refusal.From(err).Fields {
		lines = append(lines, string(f.Code)+" "+f.Path.String()+" "+f.Suggestion)
	}
	return join(lines)
}

// join puts "; " between the lines, and one space between the words of each.
func join(lines []string) string {
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Join(lines, "; ")
}
