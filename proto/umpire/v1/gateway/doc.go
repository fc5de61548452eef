// Package gateway holds the generated REST gateway and its OpenAPI documents.
// It stands apart from the messages so that gRPC clients do not link it.
package gateway

import _ "embed"

// OpenAPI is the OpenAPI 2.0 document of the REST routes, as JSON.
//
//go:embed umpire.swagger.json
var OpenAPI string

// OpenAPI3 is the OpenAPI 3.0 document of the same routes, as JSON.
//
//go:embed umpire.openapi.json
var OpenAPI3 string
