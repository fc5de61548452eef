package server_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server"
)

func TestEveryDecisionHasARESTRoute(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	for _, kind := range decision.All {
		got := testkit.HTTP(t, "POST", s.URL+kind.Route, "{}")
		id := got.Header.Get("x-decision-id")
		if id == "" {
			t.Errorf("%s gave %d; add it to proto/umpire/v1/gateway/routes.yaml", kind.Route, got.Status)
			continue
		}
		if recorded := getRecord(t, s, id).GetDecision().GetKind(); recorded != kind.Name {
			t.Errorf("%s reaches the decision %s, not %s", kind.Route, recorded, kind.Name)
		}
	}
}

func TestAWrongMethodIsToldTheRightOne(t *testing.T) {
	s := testkit.Start(t, server.Config{})
	for route := range httpRoutes(t, s) {
		method, path, _ := strings.Cut(strings.ReplaceAll(route, "{id}", "0"), " ")
		if !strings.HasPrefix(path, "/v1/") {
			continue
		}
		got := testkit.HTTP(t, "PUT", s.URL+path, "{}")
		if got.Status != http.StatusMethodNotAllowed || got.Header.Get("Allow") != method {
			t.Errorf("PUT %s gave %+v", path, got)
		}
	}
}

func TestEveryRPCIsServedAsItsProtoDeclares(t *testing.T) {
	served := testkit.Start(t, server.Config{}).GRPCServices()
	checked := 0
	protoregistry.GlobalFiles.RangeFilesByPackage(umpirev1.File_umpire_v1_decision_proto.Package(),
		func(file protoreflect.FileDescriptor) bool {
			for i := range file.Services().Len() {
				service := file.Services().Get(i)
				for j := range service.Methods().Len() {
					m := service.Methods().Get(j)
					want := grpc.MethodInfo{
						Name: string(m.Name()), IsClientStream: m.IsStreamingClient(), IsServerStream: m.IsStreamingServer(),
					}
					if !slices.Contains(served[string(service.FullName())].Methods, want) {
						t.Errorf("the server lacks %+v", want)
					}
					checked++
				}
			}
			return true
		})
	if checked <= len(decision.All) {
		t.Errorf("found only %d RPCs", checked)
	}
}
