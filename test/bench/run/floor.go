package main

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"runtime/debug"

	"google.golang.org/grpc"

	"github.com/umpire/umpire/internal/decision"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// serveFloor is the least that a gRPC server can do: it decodes each request and returns a prepared reply.
// If tuned, it has umpire's settings that affect speed. That shows how much of umpire's speed comes from them.
func serveFloor(ctx context.Context, tuned bool) error {
	var options []grpc.ServerOption
	if tuned {
		debug.SetGCPercent(300)
		options = []grpc.ServerOption{
			grpc.StaticStreamWindowSize(64 << 10), grpc.StaticConnWindowSize(1 << 20), grpc.ReadBufferSize(8 << 10),
			grpc.NumStreamWorkers(uint32(8 * runtime.GOMAXPROCS(0))),
		}
	}
	description := &grpc.ServiceDesc{ServiceName: umpirev1.DecisionService_ServiceDesc.ServiceName}
	for _, kind := range decision.All {
		w, err := newWorkload(ctx, kind)
		if err != nil {
			return err
		}
		reply := w.reply
		description.Methods = append(description.Methods, grpc.MethodDesc{
			MethodName: kind.RPC(),
			Handler: func(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
				return reply, decode(kind.NewRequest())
			},
		})
	}
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		return err
	}
	server := grpc.NewServer(options...)
	server.RegisterService(description, nil)
	context.AfterFunc(ctx, server.Stop)
	fmt.Println("gRPC", listener.Addr())
	return server.Serve(listener)
}
