// Command openapi reads the generated Swagger 2.0 document, and writes it as OpenAPI 3.
// grpc-gateway's own OpenAPI 3 plugin reads routes only from annotations, and ours are in routes.yaml.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
)

const watchPath = "/v1/decisions:watch"

func main() {
	if err := convert(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "openapi:", err)
		os.Exit(1)
	}
}

func convert(in io.Reader, out io.Writer) error {
	var swagger openapi2.T
	if err := json.NewDecoder(in).Decode(&swagger); err != nil {
		return err
	}
	for _, item := range swagger.Paths {
		for _, operation := range item.Operations() {
			operation.Produces = swagger.Produces
		}
	}
	doc, err := openapi2conv.ToV3(&swagger)
	if err != nil {
		return err
	}
	addBearerToken(doc)
	if err := describeWatch(doc); err != nil {
		return err
	}
	for _, schema := range doc.Components.Schemas {
		openStructs(schema)
	}
	if err := doc.Validate(context.Background()); err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(doc)
}

func addBearerToken(doc *openapi3.T) {
	const name = "bearerToken"
	scheme := openapi3.NewSecurityScheme().WithType("http").WithScheme("bearer").
		WithDescription("A token from the server's token file, or a Kubernetes service account's token.")
	doc.Components.SecuritySchemes = openapi3.SecuritySchemes{name: {Value: scheme}}
	// The empty requirement is for a server with no authentication, and for a caller with a client certificate.
	doc.Security = openapi3.SecurityRequirements{{name: {}}, {}}
}

// describeWatch gives the stream its media type. An error before the first line is plain JSON.
func describeWatch(doc *openapi3.T) error {
	item := doc.Paths.Value(watchPath)
	if item == nil || item.Get == nil {
		return errors.New("there is no route GET " + watchPath)
	}
	stream := item.Get.Responses.Value("200").Value
	stream.WithDescription("One JSON object on each line. The schema is that of one line.")
	stream.Content = openapi3.Content{"application/x-ndjson": stream.Content.Get("application/json")}
	return nil
}

// openStructs says that a google.protobuf.Struct has any fields. Otherwise client generators type it as empty.
func openStructs(ref *openapi3.SchemaRef) {
	for _, property := range ref.Value.Properties {
		field := property.Value
		isMap := field.AdditionalProperties.Schema != nil
		if property.Ref == "" && field.Type.Is(openapi3.TypeObject) && !isMap {
			field.WithAnyAdditionalProperties()
		}
	}
}
