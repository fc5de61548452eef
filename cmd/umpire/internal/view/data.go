package view

import (
	"bytes"
	"encoding/json"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/wire"
)

// Message prints a message as JSON or YAML.
func (p *Printer) Message(m proto.Message, format string) error {
	text, err := wire.EncodeJSON(m)
	if err != nil {
		return err
	}
	return p.data(text, format)
}

// data prints JSON text as JSON or YAML, and flushes.
func (p *Printer) data(jsonText []byte, format string) error {
	convert := indentJSON
	if format == YAML {
		convert = yaml.JSONToYAML
	}
	text, err := convert(safeJSON(jsonText))
	if err != nil {
		return err
	}
	if _, err := p.out.Write(text); err != nil {
		return err
	}
	return p.out.Flush()
}

// indentJSON also makes the text stable, because protojson varies its spacing on purpose.
func indentJSON(jsonText []byte) ([]byte, error) {
	var indented bytes.Buffer
	err := json.Indent(&indented, jsonText, "", "  ")
	indented.WriteByte('\n')
	return indented.Bytes(), err
}

// rendered is a message with a rendered object, in one of two forms.
type rendered interface {
	GetObject() *structpb.Struct
	GetObjectJson() string
}

// objectYAML gives the object as safe YAML. It is "" if there is no object.
func objectYAML(r rendered) string {
	jsonText := r.GetObjectJson()
	if r.GetObject() != nil {
		jsonText = protojson.Format(r.GetObject())
	}
	if jsonText == "" {
		return ""
	}
	text, err := yaml.JSONToYAML(safeJSON([]byte(jsonText)))
	if err != nil {
		return SafeLines(jsonText) // JSON is also YAML
	}
	return SafeLines(strings.TrimSuffix(string(text), "\n"))
}
