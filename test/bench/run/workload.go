package main

import (
	"context"
	"embed"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"sigs.k8s.io/yaml"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service"
)

//go:embed requests policy
var files embed.FS

const (
	subjects  = 1000
	batchSize = 100
)

// workload is a typical request under many subjects, and the answer that they all must get.
type workload struct {
	kind     *decision.Kind
	requests []proto.Message
	reply    decision.Reply
}

func newWorkload(ctx context.Context, kind *decision.Kind) (*workload, error) {
	text, err := files.ReadFile("requests/" + kind.Name + ".yaml")
	if err != nil {
		return nil, err
	}
	text, err = yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	req := kind.NewRequest()
	if err := protojson.Unmarshal(text, req); err != nil {
		return nil, err
	}
	w := &workload{kind: kind}
	w.reply, err = kind.Decide(ctx, service.New(), req)
	if err != nil {
		return nil, err
	}
	if warnings := w.reply.GetWarnings(); len(warnings) > 0 {
		return nil, fmt.Errorf("the %s request is not typical, as it gets warnings: %v", kind.Name, warnings)
	}
	for i := range subjects {
		subject := protoreflect.ValueOfString(fmt.Sprintf("%s-%d", req.GetSubject(), i))
		w.requests = append(w.requests, withField(proto.Clone(req), "subject", subject))
	}
	return w, nil
}

// batches gives the same requests in batches, and the answer to each batch without its decision ids.
func (w *workload) batches() (requests []proto.Message, reply *umpirev1.BatchDecideResponse) {
	reply = &umpirev1.BatchDecideResponse{}
	for range batchSize {
		result := withField(&umpirev1.DecisionResult{}, w.kind.Name, protoreflect.ValueOfMessage(w.reply.ProtoReflect()))
		reply.Results = append(reply.Results, result)
	}
	for chunk := range slices.Chunk(w.requests, batchSize) {
		batch := &umpirev1.BatchDecideRequest{}
		for _, req := range chunk {
			item := withField(&umpirev1.DecisionRequest{}, w.kind.Name, protoreflect.ValueOfMessage(req.ProtoReflect()))
			batch.Requests = append(batch.Requests, item)
		}
		requests = append(requests, batch)
	}
	return requests, reply
}

func withField[M proto.Message](message M, field string, value protoreflect.Value) M {
	m := message.ProtoReflect()
	m.Set(m.Descriptor().Fields().ByName(protoreflect.Name(field)), value)
	return message
}
