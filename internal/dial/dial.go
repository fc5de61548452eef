// Package dial connects to umpire servers with the settings that production needs.
package dial

import (
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	_ "google.golang.org/grpc/health" // turns on the client's health checks
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	"github.com/umpire/umpire/internal/loopback"
)

// Config is how to reach a server.
type Config struct {
	// TLS is nil for plaintext.
	TLS *tls.Config
	// TokenFile holds a bearer token, or is empty for none.
	TokenFile string
	// PlaintextToken allows the token without TLS on any address. Otherwise only loopback may have it without TLS.
	PlaintextToken bool
	// Extra is applied last.
	Extra []grpc.DialOption
}

// ErrTokenInClear means that the token would cross the network unencrypted.
var ErrTokenInClear = errors.New("a token needs TLS, unless the server is on loopback")

// Every call is safe to repeat, but a repeated ForgetSubject gives NOT_FOUND.
// Conn retries the calls that a server sheds.
const serviceConfig = `{
  "loadBalancingConfig": [{"` + balancerName + `": {}}],
  "healthCheckConfig": {"serviceName": ""},
  "methodConfig": [{
    "name": [
      {"service": "umpire.v1.DecisionService"},
      {"service": "umpire.v1.PlanService"},
      {"service": "umpire.v1.HistoryService"},
      {"service": "umpire.v1.StateService"}
    ],
    "retryPolicy": {
      "maxAttempts": 4,
      "initialBackoff": "0.025s",
      "maxBackoff": "0.5s",
      "backoffMultiplier": 3,
      "retryableStatusCodes": ["UNAVAILABLE"]
    }
  }]
}`

// New prepares a connection to a gRPC target, or to several HOST:PORT separated by commas.
// It does not wait for the connection.
func New(target string, c Config) (*Conn, error) {
	if target == "" || strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://") {
		return nil, fmt.Errorf("the server must be a gRPC address such as 127.0.0.1:7600, not %q", target)
	}
	addresses := strings.Split(target, ",")
	for i, address := range addresses {
		addresses[i] = strings.TrimSpace(address)
	}
	options := c.transportOptions()
	if c.TokenFile != "" {
		if !c.maySendToken(addresses) {
			return nil, ErrTokenInClear
		}
		token := &tokenFile{path: c.TokenFile}
		if _, err := token.current(); err != nil {
			return nil, err
		}
		options = append(options, grpc.WithPerRPCCredentials(token))
	}
	if len(addresses) > 1 {
		var state resolver.State
		for _, address := range addresses {
			if _, _, err := net.SplitHostPort(address); err != nil {
				return nil, err
			}
			state.Addresses = append(state.Addresses, resolver.Address{Addr: address, ServerName: address})
		}
		list := manual.NewBuilderWithScheme("list")
		list.InitialState(state)
		options = append(options, grpc.WithResolvers(list))
		target = "list:///" + addresses[0]
	}
	conn, err := grpc.NewClient(target, append(options, c.Extra...)...)
	if err != nil {
		return nil, err
	}
	return &Conn{ClientConn: conn}, nil
}

func (c Config) maySendToken(addresses []string) bool {
	isRemote := func(address string) bool { return !loopback.Is(strings.TrimPrefix(address, "dns:///")) }
	return c.TLS != nil || c.PlaintextToken || !slices.ContainsFunc(addresses, isRemote)
}

func (c Config) transportOptions() []grpc.DialOption {
	transport := insecure.NewCredentials()
	if c.TLS != nil {
		transport = credentials.NewTLS(c.TLS)
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay = 100 * time.Millisecond
	reconnect.MaxDelay = 3 * time.Second // the default is 2 minutes
	return []grpc.DialOption{
		grpc.WithTransportCredentials(transport),
		grpc.WithDefaultServiceConfig(serviceConfig),
		grpc.WithDisableServiceConfig(), // otherwise each lookup also waits for a DNS TXT record
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 5 * time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{
			Time: 10 * time.Second, Timeout: 5 * time.Second, PermitWithoutStream: true,
		}),
		// The server limits the size of its replies. By default, gRPC does not retry a request above 256 KiB.
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32), grpc.MaxRetryRPCBufferSize(math.MaxInt32)),
	}
}
