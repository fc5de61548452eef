// Package auth tells who a caller is, and what it may do.
package auth

import (
	"context"
	"crypto/tls"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// Permission is a set of things that a caller may do.
type Permission uint8

// The permissions.
const (
	// Known asks only that the caller is known.
	Known Permission = 0
	// Decide covers the decisions and plans.
	Decide Permission = 1
	// History covers reading history.
	History Permission = 2
)

// Credentials is what a call presents.
type Credentials struct {
	// Token is its bearer token, or empty.
	Token string
	// TLS is its connection, or nil.
	TLS *tls.ConnectionState
}

// Bearer returns the token of an Authorization header. Any other scheme is returned whole, and matches nobody.
func Bearer(header string) string {
	if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return header
}

// Guard knows the callers.
type Guard struct {
	// Tokens and Review are the ways to know a token. Either may be nil.
	Tokens *Reloading[Tokens]
	Review *Reviewer
	// Deciders and Readers name who has each permission. A name that ends in * is a prefix.
	Deciders, Readers []string
}

type identity struct {
	name   string
	grants Permission
}

// Check returns the caller's name, with an error unless the caller has the permission.
func (g *Guard) Check(ctx context.Context, c Credentials, need Permission) (string, error) {
	who, err := g.identify(ctx, c)
	if err != nil {
		return "", err
	}
	switch missing := need &^ who.grants; {
	case missing&Decide != 0 && !granted(g.Deciders, who.name):
		return who.name, denied(who.name, "decide")
	case missing&History != 0 && !granted(g.Readers, who.name):
		return who.name, denied(who.name, "history")
	}
	return who.name, nil
}

// identify goes by the token if there is one, so that a proxy's certificate cannot stand in for a bad token.
func (g *Guard) identify(ctx context.Context, c Credentials) (identity, error) {
	if c.Token == "" {
		if name := certified(c.TLS); name != "" {
			return identity{name: name}, nil
		}
		return identity{}, unknown("the call has no bearer token, and no client certificate that names its holder")
	}
	if g.Tokens != nil {
		if who, ok := g.Tokens.Get().find(c.Token); ok {
			return who, nil
		}
	}
	if g.Review != nil {
		if name, err := g.Review.name(ctx, c.Token); name != "" || err != nil {
			return identity{name: name}, err
		}
		return identity{}, unknown("the bearer token is not valid; a ServiceAccount's needs the audience " + g.Review.audience)
	}
	return identity{}, unknown("the bearer token is not valid")
}

// certified is the name in a verified client certificate: its first URI, such as a SPIFFE id, or else its common name.
func certified(state *tls.ConnectionState) string {
	if state == nil || len(state.VerifiedChains) == 0 {
		return ""
	}
	// A connection can outlast its certificate.
	leaf := state.VerifiedChains[0][0]
	if time.Now().After(leaf.NotAfter) {
		return ""
	}
	if len(leaf.URIs) > 0 {
		return leaf.URIs[0].String()
	}
	return leaf.Subject.CommonName
}

func granted(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return name == pattern || wild && strings.HasPrefix(name, prefix)
	})
}

func unknown(why string) error {
	return &refusal.Error{Code: codes.Unauthenticated, Reason: "UNAUTHENTICATED", Message: why}
}

func denied(name, permission string) error {
	return &refusal.Error{
		Code: codes.PermissionDenied, Reason: "PERMISSION_DENIED", Metadata: map[string]string{"permission": permission},
		Message: prose.Quote(name) + " lacks the " + permission + " permission, which --allow-" + permission + " grants",
	}
}
