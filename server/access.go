package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/server/internal/auth"
	"github.com/umpire/umpire/server/internal/metrics"
)

// TLS names the PEM files that secure both ports. They are read again when they change.
type TLS struct {
	// CertFile and KeyFile are the server's certificate and key. Without them the server uses plaintext.
	CertFile, KeyFile string
	// ClientCAFile turns on authentication by client certificates that these authorities sign.
	ClientCAFile string
}

// Auth says who may call. Without authentication anyone may call, and the server listens only on loopback.
type Auth struct {
	// TokenFile has lines "NAME TOKEN [decide,history]". It is read again when it changes.
	TokenFile string
	// TokenReview authenticates callers by their Kubernetes ServiceAccount tokens.
	TokenReview bool
	// Audience is the audience that those tokens must have.
	Audience string
	// Kubeconfig names the API server that reviews them. If it is empty, the pod's own API server does.
	Kubeconfig string
	// Deciders and HistoryReaders name the callers who have each permission. A name that ends in * is a prefix.
	Deciders, HistoryReaders []string
	// OpenMetrics serves /metrics to anyone.
	OpenMetrics bool
	// Insecure allows any address and any host name without authentication.
	Insecure bool
}

// loadTLS returns nil if TLS is off.
func loadTLS(config Config, m *metrics.Metrics) (*tls.Config, error) {
	files := config.TLS
	if files == (TLS{}) {
		return nil, nil
	}
	if files.CertFile == "" || files.KeyFile == "" {
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	}
	current, err := auth.LoadTLS(files.CertFile, files.KeyFile, files.ClientCAFile, config.Logger)
	if err != nil {
		return nil, fmt.Errorf("TLS: %w", err)
	}
	m.WatchReload("tls", current.Failing)
	m.WatchCertificate(func() time.Time { return current.Get().Certificates[0].Leaf.NotAfter })
	return &tls.Config{
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return current.Get(), nil },
	}, nil
}

// newGuard returns nil if authentication is off.
func newGuard(config Config, m *metrics.Metrics) (_ *auth.Guard, err error) {
	a := config.Auth
	if a.TokenFile == "" && !a.TokenReview && config.TLS.ClientCAFile == "" {
		return nil, checkWithoutAuthentication(config)
	}
	guard := &auth.Guard{Grants: map[auth.Permission][]string{auth.Decide: a.Deciders, auth.History: a.HistoryReaders}}
	if a.TokenFile != "" {
		guard.Tokens, err = auth.LoadTokens(a.TokenFile, config.Logger)
		if err != nil {
			return nil, fmt.Errorf("token file: %w", err)
		}
		m.WatchReload("tokens", guard.Tokens.Failing)
	} else if !a.hasGrants() {
		config.Logger.Warn("no caller has any permission; grant them with --allow-decide and --allow-history")
	}
	if a.TokenReview {
		guard.Reviewer, err = auth.NewReviewer(a.Kubeconfig, a.Audience, config.Logger)
		if err != nil {
			return nil, fmt.Errorf("token review: %w", err)
		}
	}
	if config.isExposed() && config.TLS == (TLS{}) {
		config.Logger.Warn("tokens will cross the network as plaintext, unless something else encrypts them")
	}
	return guard, nil
}

func checkWithoutAuthentication(config Config) error {
	const flags = "--token-file, --token-review or --tls-client-ca"
	switch {
	case config.Auth.hasGrants():
		return errors.New("permissions are granted, but authentication is off; give " + flags)
	case config.isExposed() && !config.Auth.Insecure:
		return errors.New("with no authentication the server listens only on loopback; give " + flags + ", or --insecure")
	case config.isExposed():
		config.Logger.Warn("anyone who can reach this server can decide, and read its history")
	}
	return nil
}

func (a Auth) hasGrants() bool { return len(a.Deciders)+len(a.HistoryReaders) > 0 }

func (c Config) isExposed() bool { return !loopback.Is(c.GRPCAddr) || !loopback.Is(c.HTTPAddr) }
