package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/dial"
)

var errNoAnswer = errors.New("no answer from a gRPC server")

// remote is the flags that reach a server, and the connection that they make.
type remote struct {
	address                   string
	timeout                   time.Duration
	tls, plaintextToken       bool
	caFile, certFile, keyFile string
	tokenFile                 string
	conn                      *grpc.ClientConn
}

// addFlags avoids the names of serve's flags, since the two would share their variables.
func (r *remote) addFlags(cmd *cobra.Command, address, usage string) {
	r.timeout = 30 * time.Second
	f := cmd.Flags()
	f.StringVar(&r.address, "server", address, usage)
	f.Var((*span)(&r.timeout), "timeout", "how long to wait for the server")
	f.BoolVar(&r.tls, "tls", false, "connect to the server over TLS")
	f.StringVar(&r.caFile, "ca-file", "", "trust the authorities in this PEM `FILE`, not the system's; implies --tls")
	f.StringVar(&r.certFile, "client-cert", "", "present the certificate in this PEM `FILE`; implies --tls")
	f.StringVar(&r.keyFile, "client-key", "", "the PEM `FILE` with that certificate's key")
	f.StringVar(&r.tokenFile, "bearer-token-file", "", "send the token in this `FILE`")
	f.BoolVar(&r.plaintextToken, "plaintext-token", false, "allow the token beyond loopback without TLS")
}

// tlsConfig is nil for plaintext.
func (r *remote) tlsConfig() (*tls.Config, error) {
	if !r.tls && cmp.Or(r.caFile, r.certFile, r.keyFile) == "" {
		return nil, nil
	}
	config := &tls.Config{}
	if r.caFile != "" {
		pem, err := os.ReadFile(r.caFile)
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", unreadable(err))
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--ca-file: %s holds no PEM certificate", r.caFile)
		}
	}
	if (r.certFile == "") != (r.keyFile == "") {
		return nil, errors.New("give --client-cert and --client-key together")
	}
	if r.certFile != "" {
		pair, err := tls.LoadX509KeyPair(r.certFile, r.keyFile)
		if err != nil {
			return nil, fmt.Errorf("--client-cert and --client-key: %w", unreadable(err))
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (r *remote) connect() (*grpc.ClientConn, error) {
	if r.conn != nil {
		return r.conn, nil
	}
	if strings.HasPrefix(r.address, "http://") || strings.HasPrefix(r.address, "https://") {
		return nil, fmt.Errorf("--server takes the gRPC address as HOST:PORT, such as 127.0.0.1:7600, not the URL %s", r.address)
	}
	config, err := r.tlsConfig()
	if err != nil {
		return nil, err
	}
	r.conn, err = dial.New(r.address, dial.Config{
		TLS: config, TokenFile: r.tokenFile, PlaintextToken: r.plaintextToken,
		Extra: []grpc.DialOption{grpc.WithUserAgent("umpire-cli")},
	})
	if errors.Is(err, dial.ErrTokenInClear) {
		err = fmt.Errorf("%w; add --tls, or --plaintext-token if the network encrypts", err)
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
		return fmt.Errorf("%w at %s: %s", errNoAnswer, r.address, s.Message())
	}
	return err
}

func (r *remote) close() {
	if r.conn != nil {
		_ = r.conn.Close() // nothing is left to lose
	}
}
