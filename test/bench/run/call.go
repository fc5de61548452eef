package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// callTimeout is every call's deadline. Controllers set one, and it costs a gRPC server a timer.
const callTimeout = 5 * time.Second

// caller makes one call and checks its answer.
type caller func(context.Context) error

// exchange is one way to ask a server.
type exchange struct {
	encode func(proto.Message) ([]byte, error)
	send   func(context.Context, []byte) ([]byte, error)
	decode func([]byte, proto.Message) error
}

// caller sends the requests in turn. The load shares the CPU with the server, so it does little work:
// it encodes the requests once, and decodes a reply only if it differs from the last correct one.
func (e exchange) caller(requests []proto.Message, want proto.Message) (caller, error) {
	bodies := make([][]byte, len(requests))
	for i, req := range requests {
		body, err := e.encode(req)
		if err != nil {
			return nil, err
		}
		bodies[i] = body
	}
	wantBytes, err := canonical.Marshal(want)
	if err != nil {
		return nil, err
	}
	var calls atomic.Uint64
	var lastCorrect atomic.Pointer[[]byte]
	return func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		body, err := e.send(ctx, bodies[calls.Add(1)%uint64(len(bodies))])
		if err != nil {
			return err
		}
		if last := lastCorrect.Load(); last != nil && bytes.Equal(body, *last) {
			return nil
		}
		if err := e.checkReply(body, want, wantBytes); err != nil {
			return err
		}
		lastCorrect.Store(&body)
		return nil
	}, nil
}

var canonical = proto.MarshalOptions{Deterministic: true}

// checkReply compares a reply with want, whose canonical encoding is wantBytes. It ignores decision ids.
func (e exchange) checkReply(body []byte, want proto.Message, wantBytes []byte) error {
	got := want.ProtoReflect().New().Interface()
	if err := e.decode(body, got); err != nil {
		return fmt.Errorf("%w in %.300q", err, body)
	}
	if batch, ok := got.(*umpirev1.BatchDecideResponse); ok {
		for _, result := range batch.GetResults() {
			result.DecisionId = ""
		}
	}
	if gotBytes, err := canonical.Marshal(got); err != nil || !bytes.Equal(gotBytes, wantBytes) {
		return fmt.Errorf("wrong answer:\n got %.2000s\nwant %.2000s", fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}

func overGRPC(conn *grpc.ClientConn, method string) exchange {
	send := func(ctx context.Context, body []byte) (reply []byte, err error) {
		err = conn.Invoke(ctx, method, &body, &reply, grpc.ForceCodecV2(rawCodec{}))
		return reply, err
	}
	return exchange{encode: proto.Marshal, send: send, decode: proto.Unmarshal}
}

// rawCodec passes encoded messages through.
type rawCodec struct{}

// Name is empty so that the content type is plain application/grpc, as from any generated client.
func (rawCodec) Name() string { return "" }

func (rawCodec) Marshal(v any) (mem.BufferSlice, error) {
	body, ok := v.(*[]byte)
	if !ok {
		return nil, fmt.Errorf("cannot send a %T", v)
	}
	return mem.BufferSlice{mem.SliceBuffer(*body)}, nil
}

func (rawCodec) Unmarshal(data mem.BufferSlice, v any) error {
	body, ok := v.(*[]byte)
	if !ok {
		return fmt.Errorf("cannot receive a %T", v)
	}
	*body = data.Materialize()
	return nil
}

func overREST(url string) exchange {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true}}
	send := func(ctx context.Context, body []byte) ([]byte, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		req.Header.Set("Content-Type", "application/json")
		resp, err := client.Do(req)
		if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		reply, err := io.ReadAll(resp.Body)
		if resp.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("%s: %s", resp.Status, reply)
		}
		return reply, err
	}
	return exchange{encode: protojson.Marshal, send: send, decode: protojson.Unmarshal}
}

// overOPA is REST with the wrapper objects of OPA's Data API.
func overOPA(url string) exchange {
	e := overREST(url)
	e.encode = func(req proto.Message) ([]byte, error) {
		input, err := protojson.Marshal(req)
		return fmt.Appendf(nil, `{"input":%s}`, input), err
	}
	e.decode = func(body []byte, reply proto.Message) error {
		var wrapper struct{ Result json.RawMessage }
		if err := json.Unmarshal(body, &wrapper); err != nil {
			return err
		}
		return protojson.Unmarshal(wrapper.Result, reply)
	}
	return e
}
