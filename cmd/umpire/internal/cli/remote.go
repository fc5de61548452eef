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
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/textfile"
)

const defaultServer = "127.0.0.1:7600"

// unavailableError means that the server is down or slow, or that something it needs is down.
type unavailableError struct{ error }

func isUnavailable(err error) bool { return errors.As(err, new(unavailableError)) }

// statusError is an error that gRPC made from a status.
type statusError interface {
	error
	GRPCStatus() *status.Status
}

// remote is the flags for calling a server, and the connection to it.
type remote struct {
	address                   string
	timeout                   time.Duration
	tls, plaintextToken       bool
	caFile, certFile, keyFile string
	tokenFile                 string
	dialOptions               []grpc.DialOption
	conn                      *dial.Conn
}

// addFlags uses other names than serve does. Flags with the same name would share an environment variable.
func (r *remote) addFlags(cmd *cobra.Command, defaultAddress, addressUsage string) {
	r.timeout = 30 * time.Second
	f := cmd.Flags()
	f.StringVar(&r.address, "server", defaultAddress, addressUsage)
	f.Var((*durationFlag)(&r.timeout), "timeout", "how long to wait for the server")
	f.BoolVar(&r.tls, "tls", false, "connect to the server over TLS")
	f.StringVar(&r.caFile, "ca-file", "", "trust the CAs in this PEM `FILE` instead of the system's; implies --tls")
	f.StringVar(&r.certFile, "client-cert", "", "authenticate with the certificate in this PEM `FILE`; implies --tls")
	f.StringVar(&r.keyFile, "client-key", "", "the PEM `FILE` with the key of --client-cert")
	f.StringVar(&r.tokenFile, "bearer-token-file", "", "authenticate with the token in this `FILE`")
	f.BoolVar(&r.plaintextToken, "plaintext-token", false, "allow sending the token to another host without TLS")
}

// tlsConfig returns nil if no flag asks for TLS.
func (r *remote) tlsConfig() (*tls.Config, error) {
	if !r.tls && cmp.Or(r.caFile, r.certFile, r.keyFile) == "" {
		return nil, nil
	}
	config := &tls.Config{}
	if r.caFile != "" {
		pem, err := readPEM(r.caFile)
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--ca-file: %s holds no PEM certificate", r.caFile)
		}
	}
	if (r.certFile == "") != (r.keyFile == "") {
		return nil, errors.New("give --client-cert and --client-key together")
	}
	if r.certFile != "" {
		cert, certErr := readPEM(r.certFile)
		key, keyErr := readPEM(r.keyFile)
		pair, pairErr := tls.X509KeyPair(cert, key)
		if err := cmp.Or(certErr, keyErr, pairErr); err != nil {
			return nil, fmt.Errorf("--client-cert and --client-key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func readPEM(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, readError(err)
	}
	return textfile.Decode(data)
}

func isHTTPURL(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

func (r *remote) connect() (*dial.Conn, error) {
	if r.conn != nil {
		return r.conn, nil
	}
	if isHTTPURL(r.address) {
		return nil, fmt.Errorf("--server takes the gRPC address as HOST:PORT, such as %s, not the URL %s",
			defaultServer, r.address)
	}
	config, err := r.tlsConfig()
	if err != nil {
		return nil, err
	}
	r.conn, err = dial.New(r.address, dial.Config{
		TLS: config, TokenFile: r.tokenFile, PlaintextToken: r.plaintextToken,
		Extra: append([]grpc.DialOption{grpc.WithUserAgent("umpire-cli")}, r.dialOptions...),
	})
	if errors.Is(err, dial.ErrTokenInClear) {
		return nil, fmt.Errorf("%w; add --tls, or --plaintext-token if the network is encrypted", err)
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
	return r.wrapUnavailable(conn.Invoke(ctx, method, req, reply))
}

// wrapUnavailable says of an unavailable server whether it answered, and adds its address.
// It also marks the errors of a server that is slow or busy.
func (r *remote) wrapUnavailable(err error) error {
	if err == nil {
		return nil
	}
	refused := refusal.From(err)
	// After its retries, gRPC puts their count before the last attempt's message.
	if last, ok := errors.AsType[statusError](err); ok {
		refused = refusal.From(last)
	}
	noAnswer := unavailableError{fmt.Errorf("no answer from a gRPC server at %s: %s", r.address, refused.Message)}
	switch {
	case refused.Reason == refusal.ReasonOverloaded:
		return busyError{refused}
	case refused.Code == codes.DeadlineExceeded:
		return busyError{noAnswer}
	case refused.Code == codes.Unavailable && refused.Reason != "": // only a server gives a reason
		return unavailableError{fmt.Errorf("the server at %s answered: %s", r.address, refused.Message)}
	case refused.Code == codes.Unavailable:
		return noAnswer
	}
	return err
}

func (r *remote) close() {
	if r.conn != nil {
		_ = r.conn.Close() // every call has ended
	}
}
