package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/server/internal/auth"
)

// TLS names the PEM files that secure both ports. They are read again when they change.
type TLS struct {
	// CertFile and KeyFile are the server's. Without them it speaks plaintext.
	CertFile, KeyFile string
	// ClientCAFile turns on authentication by client certificates that these authorities sign.
	ClientCAFile string
}

// Auth says who may call. With no way to know callers, anyone may, and the server listens only on loopback.
type Auth struct {
	// TokenFile has lines "NAME TOKEN [decide,history]". It is read again when it changes.
	TokenFile string
	// TokenReview knows callers by their Kubernetes ServiceAccount tokens.
	TokenReview bool
	// Audience is the one that those tokens must have.
	Audience string
	// Kubeconfig reaches the API server that reviews them. If empty, it is the pod's own.
	Kubeconfig string
	// Deciders and HistoryReaders name who has each permission. A name that ends in * is a prefix.
	Deciders, HistoryReaders []string
	// OpenMetrics serves /metrics to anyone.
	OpenMetrics bool
	// Insecure allows listening beyond loopback, under any host name, with no authentication.
	Insecure bool
}

// openAccess loads certificates and tokens. Anything broken or contradictory stops the server from starting.
func (s *Server) openAccess() (err error) {
	files, a := s.config.TLS, s.config.Auth
	if files != (TLS{}) {
		if files.CertFile == "" || files.KeyFile == "" {
			return errors.New("TLS needs both --tls-cert and --tls-key")
		}
		current, err := auth.LoadTLS(files.CertFile, files.KeyFile, files.ClientCAFile, s.log)
		if err != nil {
			return fmt.Errorf("TLS: %w", err)
		}
		s.tls = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return current.Get(), nil }}
		s.metrics.watchTLS(current)
	}
	exposed := !loopback.Is(s.config.GRPCAddr) || !loopback.Is(s.config.HTTPAddr)
	if a.TokenFile == "" && !a.TokenReview && files.ClientCAFile == "" {
		const ways = "--token-file, --token-review or --tls-client-ca"
		switch {
		case len(a.Deciders)+len(a.HistoryReaders) > 0:
			return errors.New("permissions are granted, but there is no way to know a caller; give " + ways)
		case exposed && !a.Insecure:
			return errors.New("with no authentication the server listens only on loopback; give " + ways + ", or --insecure")
		case exposed:
			s.log.Warn("anyone who can reach this server can decide, and read its history")
		}
		return nil
	}
	s.guard = &auth.Guard{Deciders: a.Deciders, Readers: a.HistoryReaders}
	if a.TokenFile != "" {
		if s.guard.Tokens, err = auth.LoadTokens(a.TokenFile, s.log); err != nil {
			return fmt.Errorf("token file: %w", err)
		}
		s.metrics.watchReload("tokens", s.guard.Tokens.Failing)
	} else if len(a.Deciders)+len(a.HistoryReaders) == 0 {
		s.log.Warn("no caller has any permission; grant them with --allow-decide and --allow-history")
	}
	if a.TokenReview {
		if s.guard.Review, err = auth.NewReviewer(a.Kubeconfig, a.Audience, s.log); err != nil {
			return fmt.Errorf("token review: %w", err)
		}
	}
	if exposed && s.tls == nil {
		s.log.Warn("tokens will cross the network in the clear, unless something else encrypts it")
	}
	return nil
}

// authorize names the caller, and turns it away before its request is read.
func (s *Server) authorize(next handler) handler {
	return func(ctx context.Context, c *call) (_ proto.Message, err error) {
		if s.guard == nil {
			c.caller = product(c.link.header("user-agent"))
			return next(ctx, c)
		}
		if c.caller, err = s.guard.Check(ctx, c.link.credentials(), c.method.needs); err != nil {
			return nil, err
		}
		return next(ctx, c)
	}
}

// reauthorize checks a stream's caller again, so that revoking a token ends its streams.
func (s *Server) reauthorize(ctx context.Context, c *call) (err error) {
	if s.guard != nil {
		_, err = s.guard.Check(ctx, c.link.credentials(), c.method.needs)
	}
	return cmp.Or(err, ctx.Err())
}

// product is the first word of a User-Agent, without its version.
func product(agent string) string {
	if end := strings.IndexAny(agent, "/ "); end >= 0 {
		return agent[:end]
	}
	return agent
}
