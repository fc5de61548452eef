package view

import (
	"bytes"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/escape"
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
	text, err := convert(jsonText, format, "")
	if err != nil {
		return err
	}
	fmt.Fprintf(p.out, "%s\n", text)
	return p.out.Flush()
}

// convert gives JSON text as safe YAML or indented JSON, with no final line break.
// In JSON, each line after the first starts with the margin.
func convert(jsonText []byte, format, margin string) ([]byte, error) {
	if format == YAML {
		text, err := escape.YAML(jsonText)
		return bytes.TrimSuffix(text, []byte("\n")), err
	}
	// Indenting also makes the text stable, because protojson varies its spacing on purpose.
	var indented bytes.Buffer
	err := json.Indent(&indented, escape.JSON(jsonText), margin, "  ")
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
	text, err := convert([]byte(jsonText), YAML, "")
	if err != nil {
		return escape.Lines(string(escape.JSON([]byte(jsonText)))) // JSON is also YAML
	}
	return string(text)
}
