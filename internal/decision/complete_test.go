package decision_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// The tests in this file fail if a new decision is missing from a descriptor, or is described wrongly.

func descriptorOf(m proto.Message) protoreflect.MessageDescriptor {
	return m.ProtoReflect().Descriptor()
}

func TestEveryRPCHasADescriptor(t *testing.T) {
	batches := []string{"BatchDecide", "StreamDecide"}
	service := descriptorOf(&umpirev1.DecisionRequest{}).ParentFile().Services().ByName("DecisionService")
	for i := range service.Methods().Len() {
		method := service.Methods().Get(i)
		rpc := string(method.Name())
		kind := decision.Find(rpc)
		switch {
		case slices.Contains(batches, rpc):
		case kind == nil:
			t.Errorf("%s has no descriptor in decision.All", rpc)
		case descriptorOf(kind.NewRequest()) != method.Input() || descriptorOf(kind.NewReply()) != method.Output():
			t.Errorf("the descriptor of %s has the messages of another RPC", rpc)
		}
	}
	if want := service.Methods().Len() - len(batches); len(decision.All) != want {
		t.Errorf("decision.All has %d entries for %d RPCs", len(decision.All), want)
	}
}

func TestEveryDecisionHasItsFieldInABatch(t *testing.T) {
	requests := descriptorOf(&umpirev1.DecisionRequest{}).Oneofs().ByName("request").Fields()
	results := descriptorOf(&umpirev1.DecisionResult{}).Oneofs().ByName("result").Fields()
	for _, kind := range decision.All {
		if field := requests.ByJSONName(kind.Name); field == nil || field.Message() != descriptorOf(kind.NewRequest()) {
			t.Errorf("DecisionRequest needs a field %q with the request of %s", kind.Name, kind.RPC())
		}
		if field := results.ByJSONName(kind.Name); field == nil || field.Message() != descriptorOf(kind.NewReply()) {
			t.Errorf("DecisionResult needs a field %q with the reply of %s", kind.Name, kind.RPC())
		}
	}
	if requests.Len() != len(decision.All) {
		t.Errorf("DecisionRequest has %d fields for %d decisions", requests.Len(), len(decision.All))
	}
}

func TestRoutesAreThoseOfTheGateway(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testkit.Root(), "proto/umpire/v1/gateway/routes.yaml"))
	testkit.Must(t, err)
	var config struct {
		HTTP struct {
			Rules []struct{ Selector, Post string }
		}
	}
	testkit.Must(t, yaml.Unmarshal(text, &config))
	routes := map[string]string{}
	for _, rule := range config.HTTP.Rules {
		routes[rule.Selector] = rule.Post
	}
	for _, name := range decision.RecordedNames() {
		kind := decision.FindRecorded(name)
		selector := strings.ReplaceAll(kind.Method[1:], "/", ".")
		if routes[selector] != kind.Route {
			t.Errorf("%s has the route %q, but the gateway serves it at %q", name, kind.Route, routes[selector])
		}
	}
}

// scalarValues are the fields of the type google.protobuf.Value that accept only a number or a string.
var scalarValues = []protoreflect.FullName{
	"umpire.v1.Holder.tier", "umpire.v1.Target.replicas", "umpire.v1.Target.min", "umpire.v1.Target.max",
	"umpire.v1.Domain.min", "umpire.v1.Domain.max", "umpire.v1.Survive.min_available",
	"umpire.v1.WorkloadTarget.replicas", "umpire.v1.WorkloadTarget.min", "umpire.v1.WorkloadTarget.max",
	"umpire.v1.FleetCluster.capacity", "umpire.v1.Workload.request",
}

// objectFields lists the fields, at any depth, that can hold a Kubernetes object.
func objectFields(message protoreflect.MessageDescriptor, seen map[protoreflect.FullName]bool) (found []string) {
	if seen[message.FullName()] {
		return nil
	}
	seen[message.FullName()] = true
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		name := string(field.FullName())
		switch {
		case slices.Contains(scalarValues, field.FullName()):
		case field.Kind() == protoreflect.BytesKind || strings.HasSuffix(name, "json") || field.Name() == "content":
			found = append(found, name)
		case field.Message() == nil:
		case field.Message().FullName() == "google.protobuf.Struct":
			found = append(found, name)
		default:
			found = append(found, objectFields(field.Message(), seen)...)
		}
	}
	return found
}

func TestHoldsObjectsMatchesTheMessages(t *testing.T) {
	for _, name := range decision.RecordedNames() {
		kind := decision.FindRecorded(name)
		seen := map[protoreflect.FullName]bool{}
		fields := slices.Concat(
			objectFields(descriptorOf(kind.NewRequest()), seen),
			objectFields(descriptorOf(kind.NewReplyMessage()), seen))
		if kind.HoldsObjects != (len(fields) > 0) {
			t.Errorf("%s has holdsObjects = %t, but its fields that can hold objects are %v", name, kind.HoldsObjects, fields)
		}
	}
}

func TestEveryKindThatHoldsObjectsMasksSecrets(t *testing.T) {
	requestsWithSecret := map[string]string{
		"placement": `{"spec": {"template": {"kind": "Secret", "data": {"key": "hunter2"}}}}`,
		"plan":      `{"files": [{"content": "{kind: Secret, data: {key: hunter2}}"}]}`,
	}
	for _, name := range decision.RecordedNames() {
		kind := decision.FindRecorded(name)
		if !kind.HoldsObjects {
			continue
		}
		text, ok := requestsWithSecret[name]
		if !ok {
			t.Fatalf("add a %s request with a Secret to this test", name)
		}
		req := parse(t, text, kind.NewRequest())
		maskedReq, maskedReply, masked := kind.Mask(req, nil)
		stored, err := proto.Marshal(maskedReq)
		testkit.Must(t, err)
		if !masked || strings.Contains(string(stored), "hunter2") {
			t.Errorf("%s: masked = %t, and the request is %v", name, masked, maskedReq)
		}
		if maskedReply != nil {
			t.Errorf("%s: a call with no reply got the reply %#v", name, maskedReply)
		}
		if !proto.Equal(req, parse(t, text, kind.NewRequest())) {
			t.Errorf("%s: the caller's request was modified", name)
		}
	}
}
