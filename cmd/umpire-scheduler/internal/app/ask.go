package app

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"k8s.io/client-go/util/cert"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/internal/dial"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// inProcessTimeout bounds a decision in process. The largest fleets take seconds.
const inProcessTimeout = 2 * time.Minute

// idTrailer has the id of a decision that a server has recorded.
const idTrailer = "x-decision-id"

// serverOptions is the flags for calling an umpire server. They have the names that the umpire command uses.
type serverOptions struct {
	address                   string
	timeout                   time.Duration
	tls, plaintextToken       bool
	caFile, certFile, keyFile string
	tokenFile                 string
}

func (s *serverOptions) addFlags(f *pflag.FlagSet) {
	f.StringVar(&s.address, "server", "",
		"ask the umpire server at this gRPC `ADDRESS`, and decide in process if it is down")
	f.DurationVar(&s.timeout, "timeout", 30*time.Second, "how long to wait for the server")
	f.BoolVar(&s.tls, "tls", false, "connect to the server over TLS")
	f.StringVar(&s.caFile, "ca-file", "", "trust the CAs in this PEM `FILE` instead of the system's; implies --tls")
	f.StringVar(&s.certFile, "client-cert", "", "authenticate with the certificate in this PEM `FILE`; implies --tls")
	f.StringVar(&s.keyFile, "client-key", "", "the PEM `FILE` with the key of --client-cert")
	f.StringVar(&s.tokenFile, "bearer-token-file", "", "authenticate with the token in this `FILE`")
	f.BoolVar(&s.plaintextToken, "plaintext-token", false, "allow sending the token to another host without TLS")
}

func (s *serverOptions) newClient(onFallback func(client.Fallback)) (*client.Client, error) {
	if s.address == "" {
		return client.InProcess(), nil
	}
	options := []client.Option{
		client.WithTimeout(s.timeout), client.WithFallbackReport(onFallback), client.WithTokenFile(s.tokenFile),
		client.WithDialOptions(grpc.WithUserAgent(program), grpc.WithUnaryInterceptor(keepTrailer)),
	}
	if s.plaintextToken {
		options = append(options, client.WithPlaintextToken())
	}
	if s.tls || cmp.Or(s.caFile, s.certFile) != "" {
		config, err := s.tlsConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, client.WithTLS(config))
	}
	c, err := client.New(s.address, options...)
	if errors.Is(err, dial.ErrTokenInClear) {
		return nil, fmt.Errorf("%w; add --tls, or --plaintext-token if the network is encrypted", dial.ErrTokenInClear)
	}
	if err != nil {
		return nil, fmt.Errorf("--server: %w", err)
	}
	return c, nil
}

func (s *serverOptions) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if s.caFile != "" {
		pool, err := cert.NewPool(s.caFile)
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", err)
		}
		config.RootCAs = pool
	}
	if s.certFile == "" {
		return config, nil
	}
	// The files are read for each connection, because a certificate is renewed while the scheduler runs.
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(s.certFile, s.keyFile)
		return &pair, err
	}
	if _, err := config.GetClientCertificate(nil); err != nil {
		return nil, fmt.Errorf("--client-cert and --client-key: %w", err)
	}
	return config, nil
}

// ask makes decisions with a client from newClient.
func (s *serverOptions) ask(c *client.Client) policysplit.Ask {
	return func(ctx context.Context, req *umpirev1.ScheduleFleetRequest) (*umpirev1.ScheduleFleetResponse, string, error) {
		ctx, cancel := context.WithTimeout(ctx, s.timeout+inProcessTimeout)
		defer cancel()
		var id string
		reply, err := c.ScheduleFleet(context.WithValue(ctx, idKey{}, &id), req)
		return reply, id, err
	}
}

// idKey is the key of a context's *string that receives the decision's id.
type idKey struct{}

// keepTrailer passes on the id of a decision. A failed call has none, because its answer comes from the fallback.
func keepTrailer(
	ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker,
	options ...grpc.CallOption,
) error {
	var trailer metadata.MD
	err := invoke(ctx, method, req, reply, conn, append(options, grpc.Trailer(&trailer))...)
	id, wanted := ctx.Value(idKey{}).(*string)
	if values := trailer.Get(idTrailer); wanted && err == nil && len(values) > 0 {
		*id = values[0]
	}
	return err
}
