//go:build e2e

package access_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/testkit"
)

// identity is a certificate and its key, in PEM and parsed.
type identity struct {
	cert, key string
	pair      tls.Certificate
}

func newAuthority(t *testing.T) *identity {
	return issue(t, nil, "authority", func(c *x509.Certificate) {
		c.IsCA = true
		c.BasicConstraintsValid = true
		c.KeyUsage = x509.KeyUsageCertSign
	})
}

// issue makes a certificate that suits a client, or a server on loopback. With no authority it signs itself.
func issue(t *testing.T, authority *identity, name string, changes ...func(*x509.Certificate)) *identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	testkit.Must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	for _, change := range changes {
		change(template)
	}
	signer := tls.Certificate{Leaf: template, PrivateKey: key}
	if authority != nil {
		signer = authority.pair
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	testkit.Must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	testkit.Must(t, err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	testkit.Must(t, err)
	return &identity{string(certPEM), string(keyPEM), pair}
}

func expired(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) }

// trusting is a caller who trusts the authority, and presents its own certificate if it has one.
func trusting(authority, own *identity) caller {
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	config.RootCAs.AddCert(authority.pair.Leaf)
	if own != nil {
		// Go would otherwise not send a certificate whose authority the server does not ask for.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return &own.pair, nil
		}
	}
	return caller{tls: config}
}

func serveTLS(t *testing.T, authority *identity, args ...string) *testkit.Process {
	own := issue(t, authority, "umpire")
	return testkit.Serve(t, append(args, "--tls-cert", write(t, own.cert), "--tls-key", write(t, own.key))...)
}
