package cli

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// remote is the flags that reach a server, and the connection that they make.
type remote struct {
	address string
	timeout time.Duration
	conn    *grpc.ClientConn
}

func (r *remote) addFlags(cmd *cobra.Command, address, usage string) {
	r.timeout = 30 * time.Second
	cmd.Flags().StringVar(&r.address, "server", address, usage)
	cmd.Flags().Var((*span)(&r.timeout), "timeout", "how long to wait for the server")
}

func (r *remote) connect() (conn *grpc.ClientConn, err error) {
	if strings.HasPrefix(r.address, "http://") || strings.HasPrefix(r.address, "https://") {
		return nil, fmt.Errorf("--server takes the gRPC address as HOST:PORT, such as 127.0.0.1:7600, not the URL %s", r.address)
	}
	if r.conn == nil {
		r.conn, err = grpc.NewClient(r.address, grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	}
	return r.conn, err
}

func (r *remote) call(ctx context.Context, method string, req, reply proto.Message) error {
	conn, err := r.connect()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	return r.explain(conn.Invoke(ctx, method, req, reply))
}

// explain says which server an error is about, where the error does not.
func (r *remote) explain(err error) error {
	if s := status.Convert(err); s.Code() == codes.Unavailable || s.Code() == codes.DeadlineExceeded {
		return fmt.Errorf("no answer from a gRPC server at %s: %s", r.address, s.Message())
	}
	return err
}

func (r *remote) close() {
	if r.conn != nil {
		_ = r.conn.Close() // nothing is left to lose
	}
}
