package server_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
	"github.com/umpire/umpire/server"
)

func TestBothOpenAPIDocumentsAreServed(t *testing.T) {
	url := testkit.Start(t, server.Config{}).URL
	testkit.Contains(t, testkit.HTTP(t, "GET", url+"/openapi.json", "").Body, `"swagger": "2.0"`)

	var api struct {
		OpenAPI    string
		Security   []map[string][]string
		Components struct {
			SecuritySchemes map[string]struct{ Type, Scheme string }
		}
	}
	testkit.Must(t, json.Unmarshal([]byte(testkit.HTTP(t, "GET", url+"/openapi.v3.json", "").Body), &api))
	if !strings.HasPrefix(api.OpenAPI, "3.") || len(api.Security) == 0 || api.Security[0]["bearerToken"] == nil {
		t.Errorf("got %+v", api)
	}
	if token := api.Components.SecuritySchemes["bearerToken"]; token.Type != "http" || token.Scheme != "bearer" {
		t.Errorf("the token's scheme is %+v", token)
	}
}
