//go:build e2e && soak

package soak_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"

	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/testkit"
)

type transport int

const (
	overGRPC transport = iota
	overREST
)

func (o transport) String() string { return [...]string{"gRPC", "REST"}[o] }

func (o transport) decode(data []byte, into proto.Message) error {
	if o == overGRPC {
		return proto.Unmarshal(data, into)
	}
	return protojson.Unmarshal(data, into)
}

// caller sends requests as they are, and never retries.
type caller struct {
	over transport
	call func(context.Context, *request) ([]byte, error)
}

func dial(t *testing.T, p *testkit.Process) *grpc.ClientConn {
	conn, err := grpc.NewClient(p.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func grpcCaller(conn *grpc.ClientConn) caller {
	return caller{overGRPC, func(ctx context.Context, r *request) ([]byte, error) {
		codec := &rawCodec{request: r.binary}
		err := conn.Invoke(ctx, r.method, r, nil, grpc.ForceCodecV2(codec))
		return codec.reply, err
	}}
}

// rawCodec is the codec of one call, whose messages stay encoded.
type rawCodec struct{ request, reply []byte }

func (*rawCodec) Name() string { return "proto" }

func (v *rawCodec) Marshal(any) (mem.BufferSlice, error) {
	return mem.BufferSlice{mem.SliceBuffer(v.request)}, nil
}

func (v *rawCodec) Unmarshal(data mem.BufferSlice, _ any) error {
	v.reply = data.Materialize()
	return nil
}

// restCaller has a connection of its own, as HTTP/1.1 needs.
func restCaller(t *testing.T, p *testkit.Process) caller {
	web := &http.Client{Transport: &http.Transport{}}
	t.Cleanup(web.CloseIdleConnections)
	return caller{overREST, func(ctx context.Context, r *request) ([]byte, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.URL+r.path, bytes.NewReader(r.json))
		if err != nil {
			return nil, err
		}
		res, err := web.Do(req)
		if err != nil {
			return nil, err
		}
		defer res.Body.Close()
		body, err := io.ReadAll(res.Body)
		if err != nil || res.StatusCode == http.StatusOK {
			return body, err
		}
		refused := &statuspb.Status{}
		if protojson.Unmarshal(body, refused) != nil || refused.GetCode() == 0 {
			return nil, fmt.Errorf("%s: %.100s", res.Status, body)
		}
		return nil, status.ErrorProto(refused)
	}}
}
