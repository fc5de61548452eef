package auth

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"time"

	"go.uber.org/zap"
)

// LoadTLS reads a server's certificate and key. If clientCA is not "", it also reads the
// authorities that sign client certificates.
func LoadTLS(cert, key, clientCA string, log *zap.Logger) (*Reloading[tls.Config], error) {
	paths := []string{cert, key}
	if clientCA != "" {
		paths = append(paths, clientCA)
	}
	return newReloading(log, func(contents [][]byte) (*tls.Config, error) {
		pair, err := tls.X509KeyPair(contents[0], contents[1])
		if err != nil {
			return nil, fmt.Errorf("%s and %s: %w", cert, key, err)
		}
		if expiry := pair.Leaf.NotAfter; time.Now().After(expiry) {
			return nil, fmt.Errorf("%s expired at %s", cert, expiry.Format(time.RFC3339))
		}
		config := &tls.Config{
			Certificates: []tls.Certificate{pair},
			MinVersion:   tls.VersionTLS12,
			NextProtos:   []string{"h2", "http/1.1"},
			// Without tickets, every connection is checked against the current authorities.
			SessionTicketsDisabled: true,
		}
		if clientCA == "" {
			return config, nil
		}
		// A certificate is optional, because health checks and callers with tokens have none.
		config.ClientAuth = tls.VerifyClientCertIfGiven
		config.ClientCAs = x509.NewCertPool()
		if !config.ClientCAs.AppendCertsFromPEM(contents[2]) {
			return nil, fmt.Errorf("%s holds no PEM certificate", clientCA)
		}
		return config, nil
	}, paths...)
}
